package dev.cuvee.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** PurgeTask and RefreshSegmentTask in a real cluster, against DuckDB's {@code DELETE}. */
class PurgeTest {
  private static final String DAILY =
      "'MergeRollupTask': {'day.mergeType': 'concat', 'day.bucketTimePeriod': '1d', 'day.bufferTimePeriod': '1d'}";
  private static final String ROLLUP =
      DAILY.replace(
          "'concat'",
          "'rollup', 'day.roundBucketTimePeriod': '1d', 'price.aggregationType': 'count'");
  private static final String BY_USER =
      "'sortedColumn': ['userId'], 'segmentPartitionConfig': {'columnPartitionMap':"
          + " {'shop': {'functionName': 'Modulo', 'numPartitions': 2}}}";
  @TempDir static Path base;
  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();
  private static Connection duckDb;

  private final Shell cuvee = new Shell("--controller", CLUSTER.url());
  private final ControllerClient rest = new ControllerClient(CLUSTER.url());
  private String table;
  private Path input;

  @BeforeAll
  static void openDuckDb() throws SQLException {
    duckDb = DriverManager.getConnection("jdbc:duckdb:");
  }

  @AfterAll
  static void closeDuckDb() throws SQLException {
    duckDb.close();
  }

  /** Three days of two segments each. Only the first has the user "gone", and some have no user. */
  @BeforeEach
  void loadSixSegments(TestInfo test) throws Exception {
    table = test.getTestMethod().orElseThrow().getName();
    input = Files.createDirectory(base.resolve("in-" + table));
    duck(
        """
        create or replace table raw as select
          timestamp '2024-03-01' + interval (i * 18) minute as ts,
          case when i = 7 then 'gone' when i % 11 > 0 then 'u' || i % 7 end as userId,
          (i % 5)::int as shop, i as n, i % 4 as price, i // 40 as file
        from range(240) t(i)
        """);
    for (int file = 0; file < 6; file++) {
      duck(
          "copy (select * exclude (file) from raw where file = %d) to '%s'"
              .formatted(file, input.resolve(file + ".csv")));
    }
    send("POST", "/schemas", schema("INT", ""));
    send("POST", "/tables", config("", DAILY));
    cuvee.ok("ingest", table, input);
  }

  @Test
  void deletesWhatSqlWould() throws Exception {
    for (String where :
        List.of(
            "USERID = 'u1' and shop in (1, 2) or n between 10 and 12",
            "not userId <> 'u2' and 100 < n",
            "userId not in ('u0', 'u1', 'u2', 'u3') and not (shop >= 1.5)",
            "ts >= '2024-03-03 12:00' and ts < timestamp '2024-03-03 13:12:00'",
            "ts < date '2024-03-02' and userId like 'g_n%'",
            "userId is null and shop != -1 and price = '2'",
            "(userId > 'u4') is not true and shop = 4")) {
      purge(where);
    }
    String druid = "{\"type\": \"selector\", \"dimension\": \"userId\", \"value\": \"u3\"}";
    cuvee.ok("purge", table, "--where", druid, "--yes", "--wait");
    duck("delete from raw where userId = 'u3'");
    assertSameRows();
  }

  @Test
  void refusesWhatItCannotBeSureOf() throws Exception {
    Map.of(
            "user = 'u1'", "no column 'user'",
            "userId = 42", "STRING column",
            "shop = 'two'", "INT column",
            "userId = \"u1\"", "single quotes",
            "userId = null", "IS NULL",
            "ts < 'yesterday'", "TIMESTAMP column",
            "lower(userId) = 'u1'", "not supported",
            "shop = 1; drop table x", "not an expression",
            " ", "needs 'where'",
            "{\"type\": ", "where")
        .forEach(
            (where, cause) ->
                assertThat(cuvee.refused("purge", table, "--where", where, "--yes"))
                    .contains(cause));
    assertThatThrownBy(() -> execute("PurgeTask", Map.of("where", "shop = 1", "earse", "true")))
        .hasMessageContaining("unknown PurgeTask setting 'earse'");
    assertThatThrownBy(() -> configure("", "'PurgeTask': {'where': 'size > 1'}"))
        .hasMessageContaining("no column 'size'");
    assertThat(cuvee.refused("purge", table, "--where", "shop = 1")).contains("--yes");
    assertSameRows();
  }

  @Test
  void meansWhatAQueryMeansOrIsRefused() throws Exception {
    String more =
        ", {'name': 'tags', 'dataType': 'STRING', 'singleValueField': false},"
            + " {'name': 'id', 'dataType': 'BYTES'}, {'name': 'f', 'dataType': 'FLOAT'}";
    send("PUT", "/schemas/" + table, schema("INT", more));
    Path file = base.resolve("typed.json");
    String row = "{'ts': 170960000000%d, 'tags': [%s], 'id': '%s', 'f': 0.1}\n";
    Files.writeString(
        file,
        (row.formatted(1, "'a', 'b'", "ab")
                + row.formatted(2, "'b'", "6162")
                + row.formatted(3, "'[a]'", "00")
                + row.formatted(4, "'b'", "00"))
            .replace('\'', '"'));
    cuvee.ok("ingest", table, file);
    for (String where :
        List.of(
            "tags <> '[a]'",
            "id = 'xy'",
            "shop > '1.5'",
            "f = 1e-1",
            "userId <> $$u1$$",
            "ts > 2024",
            "ts > '20240302'",
            "ts > 1709337600",
            "ts >= '2024-03-02 12:00:00.0000005'",
            "ts < date '2024-03-02 12:00:00'",
            "ts < timestamp '2024-03-02 12:00:00+02'")) {
      cuvee.refused("purge", table, "--where", where, "--yes");
    }
    for (String where :
        List.of(
            "id = 'ab' or id = unhex('ab')",
            "'[a]' in tags",
            "ts = epoch_ms(1709600000002)",
            "'a' not in tags",
            "ts < timestamptz '2024-03-01 12:00:00+02'")) {
      List<String> others =
          query("select * from %s where (%s) is not true".formatted(table, where));
      assertThat(cuvee.ok("purge", table, "--where", where, "--yes", "--wait"))
          .doesNotContain("deleted: 0", "No segment");
      assertThat(query("select * from " + table)).as(where).isEqualTo(others);
    }
  }

  @Test
  void aTableNeedsNoTimeColumn() throws Exception {
    table = "users";
    String config =
        "{'tableName': 'users', 'tableType': 'OFFLINE', 'tableIndexConfig': {%s},"
            + " 'task': {'taskTypeConfigsMap': {'RefreshSegmentTask': {}}}}";
    send("POST", "/schemas", schema("INT", ""));
    send("POST", "/tables", config.formatted(""));
    cuvee.ok("ingest", table, input);
    cuvee.refused("purge", table, "--where", "shop = 1");
    assertThat(cuvee.out).contains("Rows that match: 48");
    purge("shop = 1");
    send("PUT", "/tables/users", config.formatted(BY_USER));
    assertThat(refresh()).contains("replaced: 6, written: 12");
    cuvee.ok("ingest", table, input);
    assertSameRows();

    Shell.write(input.resolve("0.csv"), "ts,userId,shop,n,price", "2024-03-01 01:00,x,1,1,1");
    assertThat(cuvee.refused("ingest", table, input)).contains("Delete all of the table's");
    rest.delete("/segments/users?type=OFFLINE");
    cuvee.ok("ingest", table, input);
    assertThat(query("select count(*) from users")).containsExactly("201");
  }

  @Test
  void writesOnlySegmentsThatLoseRows() throws Exception {
    List<String> before = segments();
    JsonNode totals = purge("userId = 'gone'");
    assertThat(totals.path("segmentsExamined").asInt()).isEqualTo(6);
    assertThat(segments()).hasSize(6).containsAll(before.subList(1, 6));
    assertThat(storedFiles()).hasSize(7);
    assertThat(execute("PurgeTask", Map.of("where", "userId = 'gone'"))).isEmpty();

    totals = purge("ts >= '2024-03-03 12:00'");
    assertThat(totals.path("segmentsExamined").asInt()).isOne();
    assertThat(totals.path("segmentsWritten").asInt()).isZero();
    assertThat(segments()).hasSize(5);
  }

  @Test
  void leavesNothingToMergeAgain() throws Exception {
    configure(BY_USER, ROLLUP);
    cuvee.ok("schedule", table, "--wait");
    JsonNode totals =
        cuvee.json("purge", table, "--where", "userId = 'u3' and shop = 1", "--yes", "--wait");
    assertThat(totals.at("/totals/segmentsExamined").asInt()).as("of one partition").isEqualTo(3);
    duck("delete from raw where userId = 'u3' and shop = 1");
    assertThat(query("select userId, shop, sum(n), sum(price) from " + table + " group by 1, 2"))
        .isEqualTo(duck("select userId, shop, sum(n), count(*) from raw group by 1, 2"));
    assertThat(cuvee.ok("schedule", table)).contains("Nothing is due");
    assertThat(
            await(execute("RefreshSegmentTask", Map.of())).at("/totals/segmentsReplaced").asInt())
        .as("they are still sorted and partitioned")
        .isZero();
    assertThat(cuvee.ok("purge", table, "--where", "userId = 'x'", "--yes")).contains("No segment");
    assertThat(cuvee.refused("purge", table, "--where", "price = 1", "--yes")).contains("count");
  }

  @Test
  void coversRowsThatAMergeHolds() throws Exception {
    String merge =
        rest.post("/tasks/schedule?taskType=MergeRollupTask&tableName=" + table)
            .path("MergeRollupTask")
            .asText();
    send("PUT", "/tasks/MergeRollupTask/stop", "");
    String first = execute("PurgeTask", Map.of("where", "shop = 1"));
    String second = execute("PurgeTask", Map.of("where", "userId = 'u2'"));
    send("PUT", "/tasks/MergeRollupTask/resume", "");
    await(first);
    await(second);
    await(merge);
    duck("delete from raw where shop = 1 or userId = 'u2'");
    assertSameRows();
  }

  @Test
  void failsRatherThanPassOverASegment() throws Exception {
    Path damaged = storedFiles().get(0);
    Files.write(damaged, new byte[Math.toIntExact(Files.size(damaged))]);
    assertThat(cuvee.run("purge", table, "--where", "shop = 1", "--erase", "--yes", "--wait"))
        .isOne();
    assertThat(cuvee.err).contains("FAILED");
    assertThat(cuvee.refused("purge", table, "--where", "shop = 1", "--yes"))
        .contains("quarantined");
    cuvee.refused("purge", table, "--where", "shop = 1");
    assertThat(cuvee.out).contains("would fail on 1 quarantined").doesNotContain("would wait");
    assertThat(cuvee.run("sql", "select sum(n) from " + table)).isOne();

    configure("", "'RefreshSegmentTask': {}");
    assertThat(cuvee.run("schedule", table, "--type", "RefreshSegmentTask", "--wait")).isOne();
    assertThat(cuvee.err).contains("quarantined");
  }

  @Test
  void aRerunBringsNothingBack() throws Exception {
    purge("userId = 'gone' or ts >= '2024-03-03 12:00'");
    cuvee.ok("ingest", table, input);
    assertSameRows();
    purge("true");
    Shell.write(base.resolve("other.csv"), "ts,userId,shop,n,price", "2024-03-01 01:00,x,1,1,1");
    cuvee.ok("ingest", table, base.resolve("other.csv"));
    rest.delete("/segments/" + table + "/" + segments().get(0));
    cuvee.ok("ingest", table, input);
    assertThat(segments()).isEmpty();
  }

  @Test
  void anUndoBringsNothingBack() throws Exception {
    String merge = cuvee.json("schedule", table, "--wait").path("MergeRollupTask").asText();
    String purge =
        cuvee
            .json("purge", table, "--where", "userId = 'gone'", "--yes", "--wait")
            .path("task")
            .asText();
    for (String task : List.of(purge, merge)) {
      assertThatThrownBy(() -> rest.post("/tasks/task/" + task + "/undo?cascade=true"))
          .hasMessageContaining("purged");
    }
    duck("delete from raw where userId = 'gone'");
    assertSameRows();
  }

  @Test
  void aRevertBringsNothingBack() throws Exception {
    String replacement = "{'segmentsFrom': ['%s'], 'segmentsTo': []}".formatted(segments().get(0));
    String path = "/segments/" + table + "/%sReplaceSegments?type=OFFLINE";
    String id =
        send("POST", path.formatted("start"), replacement).path("segmentLineageEntryId").asText();
    rest.post(path.formatted("end") + "&segmentLineageEntryId=" + id);
    cuvee.ok("purge", table, "--where", "userId = 'gone'", "--yes", "--wait");
    assertThatThrownBy(() -> rest.post(path.formatted("revert") + "&segmentLineageEntryId=" + id))
        .hasMessageContaining("purged");
  }

  @Test
  void aRevertBringsNoDamagedFileBack() throws Exception {
    String name = segments().get(0);
    Path file = Path.of(URI.create(live("uri").findFirst().orElseThrow()));
    String path = "/segments/" + table + "/%sReplaceSegments?type=OFFLINE";
    String id =
        send("POST", path.formatted("start"), "{'segmentsFrom': ['%s']}".formatted(name))
            .path("segmentLineageEntryId")
            .asText();
    rest.post(path.formatted("end") + "&segmentLineageEntryId=" + id);
    Files.write(file, new byte[Math.toIntExact(Files.size(file))]);
    assertThatThrownBy(() -> rest.post(path.formatted("revert") + "&segmentLineageEntryId=" + id))
        .hasMessageContaining(name + " is missing or damaged");
  }

  @Test
  void erasingLeavesTheRowsInNoFile() throws Exception {
    rest.delete("/segments/" + table + "/" + segments().get(5));
    duck("delete from raw where file = 5");
    cuvee.ok("schedule", table, "--wait");
    assertThat(storedRowsOf("gone")).containsExactly("2");
    assertThat(cuvee.ok("purge", table, "--where", "userId = 'gone'", "--erase", "--yes", "--wait"))
        .contains("Rows deleted: 1", "Files erased: 6");
    assertThat(storedFiles()).hasSameSizeAs(segments());
    assertThat(storedRowsOf("gone")).containsExactly("0");
    duck("delete from raw where userId = 'gone'");
    assertSameRows();
  }

  @Test
  void anErasureStaysOpenUntilItSucceeds() throws Exception {
    purge("userId = 'gone'");
    Path trash = storedFiles().get(0).getParent().resolveSibling("Deleted_Segments").resolve(table);
    Shell.write(trash, "A file stands where the folder belongs");
    String task = execute("PurgeTask", Map.of("where", "userId = 'gone'", "erase", "true"));
    Awaitility.await()
        .until(
            () -> rest.get("/tasks/task/" + task + "/debug").toString().contains("Erasing failed"));
    assertThat(storedRowsOf("gone")).containsExactly("1");
    Files.delete(trash);
    await(task);
    assertThat(storedRowsOf("gone")).containsExactly("0");
  }

  @Test
  void aStoredConfigMeetsEachSegmentOnce() throws Exception {
    configure("", "'PurgeTask': {'where': 'shop = 1'}");
    assertThat(cuvee.ok("schedule", table, "--type", "PurgeTask", "--wait"))
        .contains("deleted: 48");
    assertThat(cuvee.ok("schedule", table, "--type", "PurgeTask")).contains("Nothing is due");
    configure("", "'PurgeTask': {'where': 'shop = 1', 'erase': 'true', 'schedule': '* * * ? * *'}");
    Shell.write(base.resolve("late.csv"), "ts,userId,shop,n,price", "2024-03-09 01:00,late,1,1,1");
    cuvee.ok("ingest", table, base.resolve("late.csv"));
    Awaitility.await().ignoreExceptions().until(() -> storedFiles().size() == 6);
    duck("delete from raw where shop = 1");
    assertSameRows();
    configure("", "");
  }

  @Test
  void aRefreshRewritesOnlyWhatDiffers() throws Exception {
    configure("", DAILY + ", 'RefreshSegmentTask': {}");
    cuvee.ok("schedule", table, "--wait");
    assertThat(refresh()).contains("examined: 3, replaced: 0");
    assertThat(refresh()).contains("Nothing is due");

    send(
        "PUT",
        "/schemas/" + table,
        schema("LONG", ", {'name': 'region', 'dataType': 'STRING', 'defaultNullValue': 'eu'}"));
    assertThat(refresh()).contains("examined: 3, replaced: 3, written: 3");
    assertThat(duck("select distinct typeof(shop), region from " + liveFiles("")))
        .containsExactly("BIGINT,eu");

    configure(BY_USER, DAILY + ", 'RefreshSegmentTask': {}");
    assertThat(refresh()).contains("examined: 3, replaced: 3, written: 6");
    assertThat(
            duck(
                """
                select count(*) from (select *, lag(userId) over own as earlier,
                    lag(shop) over own as shopBefore
                  from %s window own as (partition by filename order by file_row_number))
                where coalesce(userId, '') < earlier or (shop + shopBefore) %% 2 = 1
                """
                    .formatted(liveFiles(", filename = true, file_row_number = true"))))
        .containsExactly("0");
    assertThat(refresh()).contains("Nothing is due");
    assertThat(cuvee.ok("schedule", table)).contains("Nothing is due");
    cuvee.ok("ingest", table, input);
    assertSameRows();
  }

  private String refresh() {
    return cuvee.ok("schedule", table, "--type", "RefreshSegmentTask", "--wait");
  }

  /** Deletes from both tables, compares them, and returns the task's totals. */
  private JsonNode purge(String where) throws Exception {
    JsonNode totals =
        cuvee.json("purge", table, "--where", where, "--yes", "--wait").path("totals");
    assertThat(duck("select count(*) from raw where " + where))
        .as(where)
        .containsExactly(totals.path("rowsDeleted").asText())
        .doesNotContain("0");
    duck("delete from raw where " + where);
    assertSameRows();
    return totals;
  }

  private void assertSameRows() throws Exception {
    String select = "select epoch_ms(ts), userId, shop, n, price from ";
    assertThat(query(select + table)).isEqualTo(duck(select + "raw"));
  }

  private String execute(String type, Map<String, String> configs) throws IOException {
    ObjectNode order =
        JsonNodeFactory.instance.objectNode().put("taskType", type).put("tableName", table);
    configs.forEach(order.putObject("taskConfigs")::put);
    return rest.post("/tasks/execute", order).path(table + "_OFFLINE").asText();
  }

  private JsonNode await(String task) {
    return Awaitility.await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> rest.get("/tasks/task/" + task + "/debug"),
            debug -> debug.path("taskState").asText().equals("COMPLETED"));
  }

  private String schema(String shopType, String moreDimensions) {
    return """
        {'schemaName': '%s',
         'dimensionFieldSpecs': [{'name': 'userId', 'dataType': 'STRING'}, {'name': 'shop', 'dataType': '%s'}%s],
         'metricFieldSpecs': [{'name': 'n', 'dataType': 'LONG'}, {'name': 'price', 'dataType': 'LONG'}],
         'dateTimeFieldSpecs': [{'name': 'ts', 'dataType': 'TIMESTAMP', 'format': 'TIMESTAMP'}]}
        """
        .formatted(table, shopType, moreDimensions);
  }

  private String config(String index, String tasks) {
    return """
        {'tableName': '%s', 'tableType': 'OFFLINE', 'segmentsConfig': {'timeColumnName': 'ts'},
         'tableIndexConfig': {%s}, 'task': {'taskTypeConfigsMap': {%s}}}
        """
        .formatted(table, index, tasks);
  }

  private void configure(String index, String tasks) throws IOException {
    send("PUT", "/tables/" + table, config(index, tasks));
  }

  /** JSON is written with single quotes. */
  private JsonNode send(String method, String path, String json) throws IOException {
    byte[] bytes = json.replace('\'', '"').getBytes(UTF_8);
    return rest.send(method, path, "application/json", body -> body.write(bytes));
  }

  private List<String> segments() throws IOException {
    return live("name").toList();
  }

  private String liveFiles(String options) throws IOException {
    return live("uri")
        .map(uri -> Path.of(URI.create(uri)).toString())
        .collect(joining("', '", "read_parquet(['", "']" + options + ")"));
  }

  private Stream<String> live(String key) throws IOException {
    JsonNode segments = rest.get("/tables/" + table + "/snapshot").path("segments");
    return segments.valueStream().map(segment -> segment.required(key).asText());
  }

  /** The table's files in the deep store, those in the trash included. */
  private List<Path> storedFiles() throws IOException {
    try (Stream<Path> all = Files.walk(CLUSTER.folder())) {
      return all.filter(file -> file.toString().endsWith(".parquet"))
          .filter(file -> file.getParent().endsWith(table))
          .toList();
    }
  }

  private List<String> storedRowsOf(String user) throws Exception {
    String files = storedFiles().stream().map(Path::toString).collect(joining("', '"));
    return duck(
        "select count(*) from read_parquet(['%s']) where userId = '%s'".formatted(files, user));
  }

  private List<String> query(String sql) throws IOException {
    return cuvee
        .json("sql", sql + " limit 1000")
        .at("/resultTable/rows")
        .valueStream()
        .map(row -> row.valueStream().map(JsonNode::asText).collect(joining(",")))
        .sorted()
        .toList();
  }

  private static List<String> duck(String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = duckDb.createStatement()) {
      if (statement.execute(sql)) {
        ResultSet result = statement.getResultSet();
        while (result.next()) {
          List<String> row = new ArrayList<>();
          for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            row.add(result.getString(column));
          }
          rows.add(String.join(",", row));
        }
      }
    }
    return rows.stream().sorted().toList();
  }
}
