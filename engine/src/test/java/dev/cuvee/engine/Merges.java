package dev.cuvee.engine;

import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Small merges, written as a user writes them. Each table has a LONG time column {@code t}. */
record Merges(Path folder) {
  /**
   * The spec of a level {@code l} with buckets of 30 days. Single quotes stand for double ones.
   *
   * @param fields the schema's dimension and metric lists
   */
  static MergeSpec spec(String fields, String settings) {
    String schema =
        "{'schemaName':'e',%s,'dateTimeFieldSpecs':[{'name':'t','dataType':'LONG',"
            + "'format':'EPOCH','granularity':'1:MILLISECONDS'}]}";
    String table =
        "{'tableName':'e','tableType':'OFFLINE','segmentsConfig':{'timeColumnName':'t'},'task':"
            + "{'taskTypeConfigsMap':{'MergeRollupTask':{'l.bucketTimePeriod':'30d',%s}}}}";
    return TableConfig.parse(
            table.formatted(settings).replace('\'', '"'),
            SchemaJson.parse(schema.formatted(fields).replace('\'', '"')))
        .mergeRollup()
        .orElseThrow()
        .levels()
        .get(0)
        .spec();
  }

  static MergeSpec filling(MergeSpec spec, String metric, String source) {
    Metric filled = new Metric(metric, spec.metrics().get(metric).rule(), source);
    return spec.with(spec.metrics().with(List.of(filled)));
  }

  static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  /** Each row has its dimensions, its metrics and then its time. */
  Path segment(MergeSpec spec, List<List<Object>> rows) throws IOException {
    SegmentSchema stored = spec.storedSchema();
    List<List<Object>> columns =
        IntStream.range(0, stored.columns().size())
            .mapToObj(column -> rows.stream().map(row -> row.get(column)).toList())
            .toList();
    return RandomTable.write(
        Files.createTempFile(folder, "in", ".parquet"), stored, columns, rows.size());
  }

  List<Path> merge(MergeSpec spec, List<Path> inputs) throws IOException {
    try (LocalMerge local = new LocalMerge(MergeEngine.DEFAULT, 1 << 26, 2)) {
      return local.merge(spec, inputs, Files.createTempDirectory(folder, "out"));
    }
  }

  static List<List<Object>> select(String columns, List<Path> files) throws SQLException {
    try (Duck duck = new Duck()) {
      return duck.rows("SELECT " + columns + " FROM " + Duck.scan(files));
    }
  }
}
