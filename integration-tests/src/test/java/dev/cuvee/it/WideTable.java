package dev.cuvee.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A table of eight texts and a list, which is sorted by the hour and then rolled up by the day. It
 * keeps its own account of what the rollup must give.
 */
final class WideTable {
  static final long DAY = 1_709_251_200_000L;
  static final List<String> TEXTS = IntStream.range(0, 8).mapToObj(i -> "c" + i).toList();

  private static final String SCHEMA =
      """
      {"schemaName": "%s",
       "dimensionFieldSpecs": [%s {"name": "tags", "dataType": "LONG", "singleValueField": false}],
       "metricFieldSpecs": [{"name": "n", "dataType": "LONG"}],
       "dateTimeFieldSpecs": [{"name": "ts", "dataType": "TIMESTAMP"}]}
      """;
  private static final String TABLE =
      """
      {"tableName": "%s", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "ts"},
       "ingestionConfig": {%s},
       "task": {"taskTypeConfigsMap": {%s "MergeRollupTask": {
         "hour.mergeType": "concat", "hour.bucketTimePeriod": "1h", "hour.sortBy": "c0",
         "day.mergeType": "rollup", "day.bucketTimePeriod": "1d", "day.roundBucketTimePeriod": "1d"}}}}
      """;

  final String name;
  private final SmallServer server;
  private final TableConfig config;

  /** By the hash of a row's dimensions, the total of {@code n}. */
  private final Map<String, Long> totals = new TreeMap<>();

  WideTable(SmallServer server, String name, String ingestionConfig) throws Exception {
    this.server = server;
    this.name = name;
    String texts =
        TEXTS.stream()
            .map("{\"name\": \"%s\", \"dataType\": \"STRING\"},"::formatted)
            .collect(joining());
    String schema = SCHEMA.formatted(name, texts);
    String table =
        TABLE.formatted(
            name,
            ingestionConfig,
            ingestionConfig.contains("inputDirURI") ? "\"SegmentGenerationAndPushTask\": {}," : "");
    server.addTable(schema, table);
    config = TableConfig.parse(table, SchemaJson.parse(schema));
  }

  /** A row with the first of the text columns. */
  static Map<String, Object> row(long time, List<Long> tags, String... texts) {
    Map<String, Object> row = new LinkedHashMap<>(Map.of("ts", time));
    row.put("n", time - DAY + 1);
    if (!tags.isEmpty()) {
      row.put("tags", tags);
    }
    for (int i = 0; i < texts.length; i++) {
      row.put(TEXTS.get(i), texts[i]);
    }
    return row;
  }

  /** Builds a segment in this process, whose heap is larger than the server's. */
  Path segmentOf(Path file) throws IOException {
    Path segment = Path.of(file + ".parquet");
    return new SegmentBuilder(config, "auto", Map.of())
        .build(InputFile.of(file), file.toUri().toString(), segment)
        .path();
  }

  synchronized void expect(List<Map<String, Object>> rows) {
    for (Map<String, Object> row : rows) {
      String texts =
          TEXTS.stream().map(text -> (String) row.getOrDefault(text, "")).collect(joining());
      String key = texts + row.getOrDefault("tags", "");
      totals.merge(
          Hashing.sha256().hashString(key, UTF_8).toString(), (Long) row.get("n"), Long::sum);
    }
  }

  /** Sorts and rolls up. Then each distinct row is there once, whole, with its total. */
  void mergeAndCheck() throws IOException {
    server.runTask("MergeRollupTask", name, "COMPLETED");
    String query =
        "select count(*), sha256(string_agg(k || n, '' order by k)) from (select sha256(concat(%s, cast(tags as varchar))) as k, n from %s)"
            .formatted(String.join(", ", TEXTS), name);
    String all =
        totals.entrySet().stream().map(each -> each.getKey() + each.getValue()).collect(joining());
    assertThat(server.rows(query))
        .isEqualTo("[[%d,'%s']]", totals.size(), Hashing.sha256().hashString(all, UTF_8));
  }
}
