package dev.cuvee.controller.simulation;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.MetricTotals;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.Interval;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A simulated table: its configs, and its rows as real segment files. */
final class Visits {

  static final String LAST_LEVEL = "day";
  static final int USERS = 4;
  static final Duration ROWS_KEPT = Duration.ofDays(4);

  private static final String SCHEMA =
      """
          {"schemaName": "%s",
           "dimensionFieldSpecs": [{"name": "visitor", "dataType": "INT"}],
           "metricFieldSpecs": [{"name": "bits", "dataType": "LONG"}],
           "dateTimeFieldSpecs": [{"name": "ts", "dataType": "LONG",
             "format": "1:MILLISECONDS:EPOCH", "granularity": "1:MILLISECONDS"}]}
          """;
  private static final Map<Settings, TableConfig> CONFIGS = new ConcurrentHashMap<>();
  private static final SegmentSchema STORED =
      new Settings("visits", false, "0s", "0s", 1).config().segmentSchema();

  /** A rollup of more than {@code rowsPerTask} rows runs in parts. */
  record Settings(
      String table, boolean expires, String replacedKept, String trashKept, int rowsPerTask) {
    static Settings draw(World world, String table, boolean expires) {
      return new Settings(
          table,
          expires,
          world.pick(List.of("0s", "0s", "1h")),
          world.pick(List.of("0s", "1h", "2d")),
          world.pick(List.of(3, 5, 100)));
    }

    Settings withoutExpiry() {
      return new Settings(table, false, replacedKept, trashKept, rowsPerTask);
    }

    TableConfig config() {
      return CONFIGS.computeIfAbsent(
          this, unused -> TableConfig.parse(json(), SchemaJson.parse(SCHEMA.formatted(table))));
    }

    private String json() {
      String expiry =
          "\"retentionTimeUnit\": \"DAYS\", \"retentionTimeValue\": \"%d\","
              .formatted(ROWS_KEPT.toDays());
      return """
          {"tableName": "%s", "tableType": "OFFLINE",
           "segmentsConfig": {"timeColumnName": "ts", %s
             "replacedSegmentsRetentionPeriod": "%s", "deletedSegmentsRetentionPeriod": "%s"},
           "task": {"taskTypeConfigsMap": {"MergeRollupTask": {
             "hour.mergeType": "concat", "hour.bucketTimePeriod": "1h", "hour.bufferTimePeriod": "1h",
             "day.mergeType": "rollup", "day.bucketTimePeriod": "1d", "day.bufferTimePeriod": "1d",
             "day.roundBucketTimePeriod": "1d", "day.maxNumRecordsPerTask": "%d"}}}}
          """
          .formatted(table, expires ? expiry : "", replacedKept, trashKept, rowsPerTask);
    }
  }

  private Visits() {}

  /** There are few days, so that files meet. */
  static Interval drawDay(World world) {
    Instant start =
        World.START
            .truncatedTo(ChronoUnit.DAYS)
            .minus(world.pick(List.of(0, 2, 2, 3)), ChronoUnit.DAYS);
    return new Interval(start.toEpochMilli(), start.plus(1, ChronoUnit.DAYS).toEpochMilli());
  }

  static SegmentSummary write(Path file, Content content) throws IOException {
    List<ColumnVector> vectors = new ArrayList<>();
    for (Column column : STORED.columns()) {
      ColumnVector vector = new ColumnVector(column);
      for (Row row : content.rows()) {
        vector.addLong(
            switch (column.name()) {
              case "ts" -> row.timeMs();
              case "visitor" -> row.user();
              default -> row.bits();
            });
      }
      vectors.add(vector);
    }
    try (SegmentWriter writer = new SegmentWriter(file, STORED)) {
      writer.write(vectors);
      return writer.finish(content.properties());
    }
  }

  static Ledger ledger(List<Row> rows) {
    ColumnVector bits = new ColumnVector(STORED.column("bits"));
    rows.forEach(row -> bits.addLong(row.bits()));
    return rows.isEmpty()
        ? Ledger.EMPTY
        : new Ledger(rows.size(), Map.of("bits", MetricTotals.of(bits)));
  }
}
