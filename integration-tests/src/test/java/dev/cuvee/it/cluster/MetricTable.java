package dev.cuvee.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A table with the time {@code ts}, the dimension {@code user} and the metric {@code v}. */
final class MetricTable {
  static final String DAY = "2023-05-08";
  static final String HOURLY = "'granularitySpec': {'queryGranularity': 'hour', 'rollup': true}";

  private final ControllerClient rest;
  private final Shell cuvee;
  private final Path folder;
  private final String name;

  /** A table that exists. */
  MetricTable(String url, Path folder, String name) {
    this.rest = new ControllerClient(url);
    this.cuvee = new Shell("--controller", url);
    this.folder = folder;
    this.name = name;
  }

  /** JSON, here and below, may be written with single quotes. */
  void create(String userType, String valueType, String levels) throws IOException {
    send(
        "POST",
        "/schemas",
        """
        {'schemaName': '%s', 'dimensionFieldSpecs': [{'name': 'user', 'dataType': '%s'}],
         'metricFieldSpecs': [{'name': 'v', 'dataType': '%s'}],
         'dateTimeFieldSpecs': [{'name': 'ts', 'dataType': 'TIMESTAMP', 'granularity': '1:SECONDS'}]}
        """
            .formatted(name, userType, valueType));
    send("POST", "/tables", config(levels));
  }

  String name() {
    return name;
  }

  Shell cuvee() {
    return cuvee;
  }

  private String config(String levels) {
    return """
    {'tableName': '%s', 'tableType': 'OFFLINE', 'segmentsConfig': {'timeColumnName': 'ts'},
     'task': {'taskTypeConfigsMap': {%s}}}
    """
        .formatted(name, levels.isEmpty() ? "" : "'MergeRollupTask': {" + levels + "}");
  }

  void setLevels(String levels) throws IOException {
    send("PUT", "/tables/" + name, config(levels));
  }

  void widenUser(String type) throws IOException {
    editSchema("/dimensionFieldSpecs/0", "dataType", type);
  }

  void editSchema(String field, String key, String value) throws IOException {
    JsonNode schema = rest.get("/schemas/" + name);
    ((ObjectNode) schema.at(field)).put(key, value);
    rest.put("/schemas/" + name, schema);
  }

  /** Each row is a time of day, a user and a value. */
  void load(String... rows) throws IOException {
    loadOn(DAY, rows);
  }

  void loadOn(String day, String... rows) throws IOException {
    send(
        "POST",
        "/ingestFromFile?tableNameWithType=" + name + "_OFFLINE",
        Arrays.stream(rows).map(row -> day + " " + row).collect(joining("\n", "ts,user,v\n", "")));
  }

  void upload(Path segment) throws IOException {
    rest.send(
        "POST",
        "/v2/segments/batch?count=1&tableName=" + name,
        "application/zip",
        body -> {
          ZipOutputStream zip = new ZipOutputStream(body);
          zip.putNextEntry(new ZipEntry("uploaded.parquet"));
          Files.copy(segment, zip);
          zip.finish();
        });
  }

  void merge() {
    cuvee.ok("schedule", name, "--wait");
  }

  /** Runs {@code cuvee merge} with the table's config, and returns why it refuses the file. */
  String mergeLocally(Path file) throws IOException {
    Path schema =
        Shell.write(folder.resolve(name + "-schema.json"), rest.get("/schemas/" + name).toString());
    Path config =
        Shell.write(
            folder.resolve(name + ".json"), rest.get("/tables/" + name).path("OFFLINE").toString());
    return new Shell()
        .refused(
            "merge", "--schema", schema, "--table", config, "--out", folder.resolve(name), file);
  }

  void compact(String keys) throws IOException {
    compactOn(DAY, keys);
  }

  void compactOn(String day, String keys) throws IOException {
    JsonNode status = run(day, keys);
    assertThat(status.path("statusCode").asText()).as("%s", status).isEqualTo("SUCCESS");
  }

  /** Compacts {@link #DAY} to no rows, and returns the task's name. */
  String dropRowsByFilter() throws IOException {
    return run("""
      'ioConfig': {'dropExisting': true, 'inputSpec': {'type': 'interval', 'interval': '%s/P1D'}},
      'transformSpec': {'filter': {'type': 'false'}}
      """
            .formatted(DAY))
        .required("id")
        .asText();
  }

  String failureOf(String day, String keys) throws IOException {
    JsonNode status = run(day, keys);
    assertThat(status.path("statusCode").asText()).isEqualTo("FAILED");
    return status.path("errorMsg").asText();
  }

  private JsonNode run(String day, String keys) throws IOException {
    return run("'interval': '%s/P1D', %s".formatted(day, keys));
  }

  private JsonNode run(String keys) throws IOException {
    String tasks = "/druid/indexer/v1/task";
    String spec = "{'type': 'compact', 'dataSource': '%s', %s}".formatted(name, keys);
    String id = ControllerClient.encode(send("POST", tasks, spec).required("task").asText());
    return await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> rest.get(tasks + "/" + id + "/status").required("status"),
            status -> !status.path("statusCode").asText().equals("RUNNING"));
  }

  /** The file of the table's first segment. */
  Path segmentFile() throws IOException {
    return Path.of(
        URI.create(rest.get("/tables/" + name + "/snapshot").at("/segments/0/uri").asText()));
  }

  /** The query calls the table {@code THE_TABLE}. */
  String rows(String query) throws IOException {
    JsonNode answer = cuvee.json("sql", query.replace("THE_TABLE", name));
    return answer.at("/resultTable/rows").toString().replaceAll("\\.0\\b", "");
  }

  private JsonNode send(String method, String path, String text) throws IOException {
    byte[] bytes = text.replace('\'', '"').getBytes(UTF_8);
    return rest.send(method, path, "text/plain", body -> body.write(bytes));
  }
}
