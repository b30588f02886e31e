package dev.cuvee.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Queries against a running cluster, and the recipes of docs/sql.md as they are printed there. */
class QueryIT {
  @TempDir static Path folder;
  private static Launcher cuvee;
  private static String url;
  private static ControllerClient rest;

  /** Leaves pageViews with one rolled-up segment, and one later segment with a further column. */
  @BeforeAll
  static void start() throws Exception {
    cuvee = new Launcher(folder);
    url = cuvee.run("start", "--port", 0, "--data-dir", folder.resolve("data")).address();
    rest = new ControllerClient(url);
    create("pageViews", "TIMESTAMP", "TIMESTAMP", "views", "sum", "ms", "avg");
    load("pageViews", "t,page,views,ms\n2024-05-06 09:00,/a,1,10\n2024-05-06 09:10,/a,2,20");
    merge("pageViews");
    String wider = schema("pageViews", "TIMESTAMP", "TIMESTAMP", "views", "ms", "bytes");
    send("PUT", "/schemas/pageViews", wider);
    load("pageViews", "t,page,views,ms,bytes\n2024-05-07 09:00,/a,4,60,7");
  }

  @AfterAll
  static void stop() {
    cuvee.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          stamps;  TIMESTAMP; TIMESTAMP;                                  '2024-05-07'
          millis;  LONG;      1:MILLISECONDS:EPOCH;                       1715040000000
          nanos;   LONG;      EPOCH|NANOSECONDS;                          1715040000000000000
          minutes; INT;       1:MINUTES:EPOCH;                            28584000
          reals;   DOUBLE;    EPOCH|SECONDS;                              1715040000
          digits;  LONG;      SIMPLE_DATE_FORMAT|yyyyMMddHHmm;            202405070000
          texts;   STRING;    SIMPLE_DATE_FORMAT|dd/MM/yyyy HH:mm; '07'
          """)
  void averagesFirstsAndLastsSurviveARollupAndTimePrunes(
      String table, String type, String format, String secondDay) throws Exception {
    create(table, type, format, "m", "avg", "v", "lastWithTime");
    load(
        table,
        "t,page,m,v\n2024-05-06 09:01,/a,1,1\n2024-05-06 09:50,/a,2,2\n2024-05-06 09:20,/b,9,3\n2024-05-06 09:21,/c,,");
    load(table, "t,page,m,v\n2024-05-07 09:01,/a,8,4\n2024-05-07 09:10,/b,,5");
    String firstDay =
        "select avg(m), avg(m * 2), lastWithTime(v, t, 'LONG'), arg_max(v, t), avg(m) filter (page = '/a') from %s where t < %s"
            .formatted(table, secondDay);
    for (int rows : new int[] {6, 5}) {
      assertThat(rows("select count(*), avg(m) from " + table)).isEqualTo("[[" + rows + ",5.0]]");
      JsonNode answer = ask(firstDay);
      assertThat(answer.at("/resultTable/rows"))
          .as("%s", answer)
          .hasToString("[[4.0,8.0,2,2,1.5]]");
      assertThat(answer.at("/resultTable/dataSchema/columnNames/0").asText()).isEqualTo("avg(m)");
      assertThat(answer.path("numSegmentsPrunedByBroker").asInt()).isOne();
      if (rows == 6) {
        merge(table);
      }
    }
  }

  @Test
  void helperColumnsDoNotShowAndAreNotPassedOverInSilence() throws Exception {
    assertThat(rows("select *, avg(ms) over () from pageViews order by t limit 1"))
        .isEqualTo("[[null,15.0,'/a','2024-05-06 09:00:00.0',3,30.0]]");
    assertThat(rows("select avg(a.ms) from pageViews a join (select '/a' p) on page = p"))
        .isEqualTo("[[30.0]]");
    assertThat(ask("select avg(ms) from (from pageViews)").at("/exceptions/0/errorCode").asInt())
        .isEqualTo(700);
    assertThat(rows("select avg(ms) from (select avg(ms) as ms from pageViews group by t)"))
        .isEqualTo("[[37.5]]");
  }

  @Test
  void answersWhatPinotsClientsSend() throws Exception {
    JsonNode broker = rest.get("/tables/livebrokers").at("/pageViews_OFFLINE/0");
    ControllerClient direct =
        new ControllerClient("http://" + broker.path("host").asText() + ":" + broker.path("port"));
    JsonNode answer =
        direct.post(
            "/query/sql",
            JsonNodeFactory.instance
                .objectNode()
                .put("sql", "select count(*) from pageViews where page = '/a' LIMIT 2147483647")
                .put("queryOptions", "groupByMode=sql;responseFormat=sql"));
    assertThat(answer.at("/resultTable/rows")).hasToString("[[2]]");
    assertThat(rest.get("/tables").path("tables").toString()).contains("pageViews");
    assertThat(rest.get("/tables/pageViews/schema").path("schemaName").asText())
        .isEqualTo("pageViews");
  }

  @Test
  void theDuckDbRecipeReadsASnapshot() throws Exception {
    Path snapshot =
        Files.writeString(
            folder.resolve("snapshot.json"), rest.get("/tables/pageViews/snapshot").toString());
    String[] steps = recipe("sql").replace("snapshot.json", snapshot.toString()).split(";\\s*", 3);
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      for (String step : steps) {
        statement.execute(step);
      }
      ResultSet row = statement.getResultSet();
      assertThat(row.next()).isTrue();
      assertThat(List.of(row.getString(1), row.getString(2), row.getString(3)))
          .containsExactly("/a", "7", "30.0");
    }
  }

  @Test
  void thePandasRecipeReadsASnapshot() throws Exception {
    String python = System.getenv("CUVEE_PYTHON");
    assumeTrue(python != null, "CUVEE_PYTHON names a Python with pandas and pyarrow");
    String script = recipe("python").replace("http://localhost:9000", url);
    Process process =
        new ProcessBuilder(requireNonNull(python), "-c", script).redirectErrorStream(true).start();
    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .isEqualToIgnoringNewLines("7");
  }

  private static String recipe(String language) throws IOException {
    String page = Files.readString(Path.of("docs/sql.md"));
    int start = page.indexOf('\n', page.lastIndexOf("```" + language));
    return page.substring(start, page.indexOf("```", start));
  }

  private static String schema(String table, String type, String format, String... metrics) {
    List<String> fields = new ArrayList<>();
    for (String metric : metrics) {
      fields.add("{\"name\": \"" + metric + "\", \"dataType\": \"LONG\"}");
    }
    return """
        {"schemaName": "%s", "dimensionFieldSpecs": [{"name": "page", "dataType": "STRING"}],
         "metricFieldSpecs": %s,
         "dateTimeFieldSpecs": [{"name": "t", "dataType": "%s", "format": "%s", "granularity": "1:MINUTES"}]}"""
        .formatted(table, fields, type, format);
  }

  private static void create(
      String table,
      String type,
      String format,
      String first,
      String firstRule,
      String second,
      String secondRule)
      throws IOException {
    send("POST", "/schemas", schema(table, type, format, first, second));
    send(
        "POST",
        "/tables",
        """
        {"tableName": "%s", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "t"},
         "task": {"taskTypeConfigsMap": {"MergeRollupTask": {
           "1day.mergeType": "rollup", "1day.bucketTimePeriod": "1d", "1day.bufferTimePeriod": "1h",
           "1day.roundBucketTimePeriod": "3h", "%s.aggregationType": "%s", "%s.aggregationType": "%s"}}}}"""
            .formatted(table, first, firstRule, second, secondRule));
  }

  private static void load(String table, String csv) throws IOException {
    String settings = ControllerClient.encode("{\"inputFormat\": \"csv\"}");
    send(
        "POST",
        "/ingestFromFile?tableNameWithType=" + table + "_OFFLINE&batchConfigMapStr=" + settings,
        csv);
  }

  private static void merge(String table) throws IOException {
    String task =
        rest.post("/tasks/schedule?taskType=MergeRollupTask&tableName=" + table)
            .path("MergeRollupTask")
            .asText();
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> rest.get("/tasks/task/" + task + "/state").asText(), "COMPLETED"::equals);
  }

  private static void send(String method, String path, String text) throws IOException {
    rest.send(method, path, "text/plain", body -> body.write(text.getBytes(UTF_8)));
  }

  private static JsonNode ask(String sql) throws IOException {
    return rest.post("/sql", JsonNodeFactory.instance.objectNode().put("sql", sql));
  }

  private static String rows(String sql) throws IOException {
    return new Tutorial(cuvee, url).rows(sql);
  }
}
