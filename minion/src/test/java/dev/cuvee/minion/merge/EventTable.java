package dev.cuvee.minion.merge;

import com.google.common.hash.Hashing;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** A table of a text {@code s}, a key {@code k}, a metric {@code m} and a time {@code t}. */
final class EventTable {
  private static final String SCHEMA =
      """
      {"schemaName": "e",
       "dimensionFieldSpecs": [{"name": "s", "dataType": "STRING"}, {"name": "k", "dataType": "LONG"}],
       "metricFieldSpecs": [{"name": "m", "dataType": "LONG"}],
       "dateTimeFieldSpecs": [
         {"name": "t", "dataType": "LONG", "format": "EPOCH", "granularity": "1:MILLISECONDS"}]}
      """;
  private static final String CONFIG =
      """
      {"tableName": "e", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "t"},
       "task": {"taskTypeConfigsMap": {"MergeRollupTask": {"l.bucketTimePeriod": "30d", %s}}}}
      """;

  private EventTable() {}

  /** The spec of a level {@code l}. Single quotes in its settings stand for double ones. */
  static MergeSpec spec(String settings) {
    return TableConfig.parse(
            CONFIG.formatted(settings.replace('\'', '"')), SchemaJson.parse(SCHEMA))
        .mergeRollup()
        .orElseThrow()
        .levels()
        .get(0)
        .spec();
  }

  /** Writes rows with one text, and with keys and metrics that do not compress. */
  static SegmentRecord segment(Path file, int rows, String text, Random random) throws IOException {
    SegmentSchema schema = spec("'l.mergeType':'concat'").storedSchema();
    List<ColumnVector> columns = schema.columns().stream().map(ColumnVector::new).toList();
    for (int time = 0; time < rows; time++) {
      columns.get(0).addString(text);
      columns.get(1).addLong(random.nextLong());
      columns.get(2).addLong(random.nextLong(1L << 47));
      columns.get(3).addLong(time);
    }
    try (SegmentWriter writer = new SegmentWriter(file, schema)) {
      writer.write(columns);
      writer.finish();
    }
    return SegmentRecord.newBuilder()
        .setName(file.getFileName().toString())
        .setFile(file.toString())
        .setRows(rows)
        .setBytes(Files.size(file))
        .setCrc(Hashing.crc32c().hashBytes(Files.readAllBytes(file)).asInt())
        .build();
  }
}
