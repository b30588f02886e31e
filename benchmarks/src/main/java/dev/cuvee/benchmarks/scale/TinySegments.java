package dev.cuvee.benchmarks.scale;

import dev.cuvee.benchmarks.data.DataSets;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.BuiltSegment;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Real segments of one ad event, repeated. An input holds it once, so the merge of n inputs is the
 * segment that holds it n times, and can be made beforehand.
 */
final class TinySegments {
  static final long START_MS = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();
  static final long HOUR_MS = Duration.ofHours(1).toMillis();

  private static final String HEADER =
      "ts,page,country,device,browser,campaign,userId,clicks,bytes,revenue,latencyMs\n";
  private static final String EVENT =
      ",/catalog/section-12/item-4086,country_7,phone,browser_2,1042,u9e3779b9,3,181204,12.25,87\n";

  private final SegmentBuilder builder = new SegmentBuilder(config("any"), "csv", Map.of());
  private final Map<List<Long>, BuiltSegment> built = new ConcurrentHashMap<>();
  private final Path folder;

  TinySegments(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
  }

  /** A table that merges each hour into one segment. */
  static TableConfig config(String table) {
    return TableConfig.parse(
        """
        {"tableName": "%s", "tableType": "OFFLINE",
         "segmentsConfig": {"timeColumnName": "ts", "replacedSegmentsRetentionPeriod": "0d"},
         "task": {"taskTypeConfigsMap": {"MergeRollupTask":
           {"hour.mergeType": "concat", "hour.bucketTimePeriod": "1h"}}}}
        """
            .formatted(table),
        DataSets.STANDARD.schema(table));
  }

  /** The segment with so many rows at the start of an hour, counted from {@link #START_MS}. */
  BuiltSegment of(long hour, long rows) {
    return built.computeIfAbsent(List.of(hour, rows), unused -> build(hour, (int) rows));
  }

  private BuiltSegment build(long hour, int rows) {
    String name = hour + "x" + rows;
    try {
      String text = HEADER + (START_MS + hour * HOUR_MS + EVENT).repeat(rows);
      Path csv = Files.writeString(folder.resolve(name + ".csv"), text);
      return builder.build(
          InputFile.of(csv), Origin.uriOfFile(csv), folder.resolve(name + ".parquet"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
