package dev.cuvee.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A table in a cluster, and the rows that were loaded into it as {@code raw} in DuckDB. */
final class CompactedTable {
  static final String DRUID = "/druid/indexer/v1";

  private final ControllerClient rest;
  private final Connection duckDb;
  private final String name;
  private final Random random = new Random(6);

  CompactedTable(ControllerClient rest, Connection duckDb, String name) throws Exception {
    this.rest = rest;
    this.duckDb = duckDb;
    this.name = name;
    send(
        "POST",
        "/schemas",
        """
        {'schemaName': '%s',
         'dimensionFieldSpecs': [{'name': 'shop', 'dataType': 'INT'}, {'name': 'page', 'dataType': 'STRING'},
           {'name': 'tags', 'dataType': 'STRING', 'singleValueField': false}],
         'metricFieldSpecs': [{'name': 'n', 'dataType': 'LONG'}],
         'dateTimeFieldSpecs': [{'name': 'ts', 'dataType': 'LONG', 'format': '1:MILLISECONDS:EPOCH'}]}
        """
            .formatted(name));
    send("POST", "/tables", config(""));
    execute("create or replace table raw(ts bigint, shop int, page text, n bigint)");
  }

  private String config(String tasks) {
    return """
        {'tableName': '%s', 'tableType': 'OFFLINE', 'segmentsConfig': {'timeColumnName': 'ts'},
         'task': {'taskTypeConfigsMap': {%s}}}
        """
        .formatted(name, tasks);
  }

  void setLevels(String keys) throws IOException {
    send("PUT", "/tables/" + name, config("'MergeRollupTask': {" + keys + "}"));
  }

  /** Loads one segment of random rows. Nine in ten are of shop 0. */
  void load(String start, Duration length, int count) throws IOException, SQLException {
    long startMs = Instant.parse(start + ":00:00Z").toEpochMilli();
    List<String> rows =
        IntStream.range(0, count)
            .mapToObj(
                unused ->
                    "%d,%d,%d,%d"
                        .formatted(
                            startMs + random.nextLong(length.toMillis()),
                            random.nextInt(10) == 0 ? random.nextInt(1, 9) : 0,
                            random.nextInt(3),
                            random.nextInt(100)))
            .toList();
    send(
        "POST",
        "/ingestFromFile?tableNameWithType=" + name + "_OFFLINE",
        "ts,shop,page,n\n" + String.join("\n", rows));
    execute("insert into raw values " + rows.stream().collect(joining("),(", "(", ")")));
  }

  /** JSON may be written with single quotes. */
  JsonNode send(String method, String path, String text) throws IOException {
    byte[] bytes = text.replace('\'', '"').getBytes(UTF_8);
    return rest.send(method, path, "text/plain", body -> body.write(bytes));
  }

  String submit(String keys) throws IOException {
    String task = "{'type': 'compact', 'dataSource': '%s', %s}".formatted(name, keys);
    return send("POST", DRUID + "/task", task).required("task").asText();
  }

  JsonNode status(String id) throws IOException {
    return rest.get(DRUID + "/task/" + ControllerClient.encode(id) + "/status").required("status");
  }

  JsonNode finish(String id) {
    return await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(2))
        .until(() -> status(id), status -> !status.path("statusCode").asText().equals("RUNNING"));
  }

  /** Runs a task that must succeed, and returns its report. */
  JsonNode compact(String keys) throws IOException {
    String id = submit(keys);
    JsonNode status = finish(id);
    assertThat(status.path("statusCode").asText()).as("%s", status).isEqualTo("SUCCESS");
    return rest.get(DRUID + "/task/" + id + "/reports").at("/ingestionStatsAndErrors/payload");
  }

  /** Runs a task that must fail, and returns why. */
  String failure(String keys) throws IOException {
    JsonNode status = finish(submit(keys));
    assertThat(status.path("statusCode").asText()).isEqualTo("FAILED");
    return status.path("errorMsg").asText();
  }

  /** Empty if MergeRollupTask has nothing to do. */
  String scheduleMerge() throws IOException {
    return rest.post("/tasks/schedule?taskType=MergeRollupTask&tableName=" + name)
        .required("MergeRollupTask")
        .asText();
  }

  void merge() throws IOException {
    String state = "/tasks/task/" + scheduleMerge() + "/state";
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(() -> rest.get(state).asText(), "COMPLETED"::equals);
  }

  /** The query calls the table {@code THE_TABLE}. */
  List<String> rows(String sql) throws IOException {
    String query = sql.replace("THE_TABLE", name) + " limit 100000";
    JsonNode answer = rest.post("/sql", JsonNodeFactory.instance.objectNode().put("sql", query));
    assertThat(answer.path("exceptions")).isEmpty();
    return answer
        .at("/resultTable/rows")
        .valueStream()
        .map(row -> row.valueStream().map(JsonNode::asText).collect(joining(",")))
        .toList();
  }

  /** Compares the table's columns with DuckDB's answer to a query of the loaded rows. */
  void assertHolds(String columns, String queryOfRaw) throws IOException, SQLException {
    List<String> expected = new ArrayList<>();
    try (Statement statement = duckDb.createStatement();
        ResultSet result = statement.executeQuery(queryOfRaw)) {
      int width = result.getMetaData().getColumnCount();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int column = 1; column <= width; column++) {
          row.add(result.getString(column));
        }
        expected.add(String.join(",", row));
      }
    }
    assertThat(rows("select " + columns + " from THE_TABLE").stream().sorted().toList())
        .isEqualTo(expected.stream().sorted().toList());
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = duckDb.createStatement()) {
      statement.execute(sql);
    }
  }
}
