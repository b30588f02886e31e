package dev.cuvee.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;

/** A seeded table with many equal rows, nulls, lists and a schema that changes. */
final class RandomEvents {
  /** The clocks of New York change two days later. */
  private static final long START_MS = Instant.parse("2024-03-08T00:00:00Z").toEpochMilli();

  private static final long STEP_MS = 5 * 3_600_000L;

  private final ControllerClient rest;
  private final String name;
  private final Random random;
  private final boolean micros;
  private final String index;
  private final List<String> loaded = new ArrayList<>();
  private boolean evolved;

  RandomEvents(ControllerClient rest, String name, int seed) throws IOException {
    this.rest = rest;
    this.name = name;
    random = new Random(seed * 7919L);
    micros = seed % 3 == 0;
    index =
        pick(
            "",
            "'sortedColumn': ['page']",
            "'segmentPartitionConfig': {'columnPartitionMap': {'site': {'functionName': 'Murmur', 'numPartitions': 3}}}");
    send("POST", "/schemas", schema());
    send("POST", "/tables", config(""));
  }

  private String schema() {
    return """
        {'schemaName': '%s',
         'dimensionFieldSpecs': [{'name': 'site', 'dataType': 'STRING'}, {'name': 'page', 'dataType': 'STRING'},
           {'name': 'tags', 'dataType': 'STRING', 'singleValueField': false},
           {'name': 'shop', 'dataType': %s}],
         'metricFieldSpecs': [{'name': 'n', 'dataType': 'LONG'}],
         'dateTimeFieldSpecs': [{'name': 'ts', 'dataType': 'LONG', 'format': '1:%s:EPOCH'}]}
        """
        .formatted(
            name,
            evolved
                ? "'LONG'}, {'name': 'plan', 'dataType': 'STRING', 'defaultNullValue': 'free'"
                : "'INT'",
            micros ? "MICROSECONDS" : "MILLISECONDS");
  }

  /** Widens one column and adds another, which has a default. */
  void evolve() throws IOException {
    evolved = true;
    send("PUT", "/schemas/" + name, schema());
  }

  String config(String mergeKeys) {
    return """
        {'tableName': '%s', 'tableType': 'OFFLINE', 'segmentsConfig': {'timeColumnName': 'ts'},
         'tableIndexConfig': {%s}, 'task': {'taskTypeConfigsMap': {%s}}}
        """
        .formatted(
            name, index, mergeKeys.isEmpty() ? "" : "'MergeRollupTask': {" + mergeKeys + "}");
  }

  /** The keys of a level of these types, with random further settings. */
  String level(String level, String bucket, String type, String zone) {
    StringJoiner keys = new StringJoiner("', '" + level + ".", "'" + level + ".", "'");
    keys.add("bucketTimePeriod': '" + bucket)
        .add("mergeType': '" + type)
        .add("timeZone': '" + zone);
    if (type.equals("rollup")) {
      keys.add("roundBucketTimePeriod': '" + (bucket.equals("1d") ? pick("6h", "1d") : "1d"));
    }
    if (!type.equals("concat") && random.nextInt(3) > 0) {
      keys.add("eraseDimensionValues': '" + pick("page", "tags", "shop,page"));
    }
    if (random.nextInt(3) == 0) {
      keys.add(pick("maxNumRecordsPerSegment': '150", "maxNumParallelBuckets': '1"));
    }
    return keys.toString();
  }

  /** Loads a segment that may span days. Some of its rows are copies of earlier ones. */
  void load() throws IOException {
    int firstStep = random.nextInt(12);
    int steps = 1 + random.nextInt(8);
    StringJoiner rows = new StringJoiner("\n");
    for (int row = 0; row < 200; row++) {
      long millis = START_MS + STEP_MS * (firstStep + random.nextInt(steps));
      loaded.add(
          row % 5 == 4
              ? loaded.get(random.nextInt(loaded.size()))
              : "{'ts': %d, 'site': %s, 'page': %s, 'tags': %s, 'shop': %s, 'n': %s%s}"
                  .formatted(
                      micros ? millis * 1000 + random.nextInt(2) : millis,
                      pick("'a'", "'b'", "'c'", "null"),
                      pick("'home'", "'cart'", "null"),
                      pick("['x', 'y']", "['y', 'x']", "['x']", "null"),
                      pick("0", "7", "null"),
                      pick("0", "1", "null"),
                      evolved ? ", 'plan': " + pick("'free'", "'paid'", "null") : ""));
      rows.add(loaded.get(loaded.size() - 1));
    }
    String batchConfig = ControllerClient.encode("{\"inputFormat\": \"json\"}");
    send(
        "POST",
        "/ingestFromFile?tableNameWithType=" + name + "_OFFLINE&batchConfigMapStr=" + batchConfig,
        rows.toString());
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** JSON may be written with single quotes. */
  JsonNode send(String method, String path, String text) throws IOException {
    byte[] bytes = text.replace('\'', '"').getBytes(UTF_8);
    return rest.send(method, path, "text/plain", body -> body.write(bytes));
  }
}
