package dev.cuvee.controller;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.LongStream;

/** A small table, and real segment files for it. */
public final class Clicks {
  public static final String TABLE = "clicks";

  private static final long LARGEST = 1L << 40;
  private static final String SCHEMA =
      """
      {"schemaName": "clicks", "metricFieldSpecs": [{"name": "n", "dataType": "LONG"}]}
      """;

  private Clicks() {}

  /** Configs differ as their replications do. */
  public static TableConfig config(int replication) {
    return TableConfig.parse(
        """
        {"tableName": "clicks", "tableType": "OFFLINE", "segmentsConfig": {"replication": "%d"}}
        """
            .formatted(replication),
        SchemaJson.parse(SCHEMA));
  }

  /** Unlike another replication, this changes what a task writes. */
  public static TableConfig sorted() {
    return TableConfig.parse(
        """
        {"tableName": "clicks", "tableType": "OFFLINE", "tableIndexConfig": {"sortedColumn": ["n"]}}
        """,
        SchemaJson.parse(SCHEMA));
  }

  /** About eight bytes a row. Any even number of rows has the same sum, minimum and maximum. */
  public static Path file(Path folder, long rows) throws IOException {
    SegmentSchema schema = config(1).segmentSchema();
    ColumnVector values = new ColumnVector(schema.column("n"));
    LongStream.concat(LongStream.of(LARGEST), new Random(rows).longs(0, LARGEST))
        .flatMap(value -> LongStream.of(value, -value))
        .limit(rows)
        .forEach(values::addLong);
    Path file = folder.resolve(UUID.randomUUID() + ".parquet");
    try (SegmentWriter writer = new SegmentWriter(file, schema)) {
      writer.write(List.of(values));
      writer.finish();
    }
    return file;
  }

  public static SegmentRecord publish(
      Catalog catalog, DeepStore store, Path tempFolder, String name, long rows)
      throws IOException {
    Path file = file(tempFolder, rows);
    SegmentSummary summary = SegmentReader.open(file).summary();
    var stored = store.put(TABLE, "id", List.of(new NewFile(name, file))).get(0);
    SegmentRecord segment = SegmentRecords.describe(name, stored, summary, Instant.EPOCH).build();
    catalog.update(tx -> tx.swap(TABLE, SegmentSwap.publish(List.of(), List.of(segment))));
    return segment;
  }
}
