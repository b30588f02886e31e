package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.TableSize;
import dev.cuvee.controller.work.autocompaction.AutoCompactor;
import dev.cuvee.format.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** {@code undo}, {@code resume} and {@code segments}, against a real cluster. */
class UndoCommandTest {
  @TempDir static Path base;

  @RegisterExtension
  static final SharedCluster CLUSTER =
      new SharedCluster(() -> Map.of("controller.compaction.frequencyPeriod", "-1s"));

  private final Shell cuvee = new Shell("--controller", CLUSTER.url());
  private final ControllerClient rest = new ControllerClient(CLUSTER.url());
  private String table;
  private List<String> loaded;

  /** Each of two days has two files, whose four rows roll up to two. */
  @BeforeEach
  void loadTwoDays(TestInfo test) throws IOException {
    table = test.getTestMethod().orElseThrow().getName();
    for (int day = 1; day <= 2; day++) {
      csv(day + "a", "2024-03-0" + day + " 10:00,a,1", "2024-03-0" + day + " 10:30,b,2");
      csv(day + "b", "2024-03-0" + day + " 10:10,a,1", "2024-03-0" + day + " 10:40,b,2");
    }
    cuvee.ok("table", "create", table, "--from", folder(), "--bucket", "1d,P1M", "--rollup", "1h");
    cuvee.ok("ingest", table, folder());
    loaded = rows();
  }

  @Test
  void aRollupComesBackFromTheTrashAndItsFilesAreStillKnown() throws IOException {
    String task = merge();
    assertThat(rows()).hasSize(4);
    assertThat(snapshot().path("savedRows").asLong()).isEqualTo(4);
    rest.delete("/tasks/task/" + task);
    cleanUp();

    assertThat(cuvee.ok("undo", task, "--dry-run")).contains("Back  segments: 4, rows: 8");
    assertThat(rows()).hasSize(4);
    assertThat(cuvee.ok("undo", task)).contains("was undone", "Out   segments: 1, rows: 4");
    assertThat(cuvee.ok("undo", task)).contains("undone before");
    cleanUp();
    assertThat(rows()).isEqualTo(loaded);
    assertThat(snapshot().path("savedBytes").asLong()).isZero();

    cuvee.ok("ingest", table, folder());
    assertThat(rows()).isEqualTo(loaded);
    csv("1a", "2024-03-01 10:00,a,100", "2024-03-01 10:30,b,2");
    cuvee.ok("ingest", table, folder());
    assertThat(rows()).hasSize(8);
    assertThat(total()).isEqualTo(111);
  }

  @Test
  void theUndoneTimesWaitUntilResumedOrConfiguredAnew() throws IOException {
    String task = merge();
    String watermarks = "/tasks/MergeRollupTask/" + table + "_OFFLINE/metadata";
    String merged = rest.get(watermarks).toString();
    cuvee.ok("undo", task);
    assertThat(rest.get(watermarks).toString()).isNotEqualTo(merged).contains("1709251200000");
    assertThat(cuvee.ok("schedule", table))
        .contains("Nothing is due", task + " was undone", "cuvee resume " + table);
    assertThat(rest.get("/tables/" + table + "/holds").at("/holds/0/intervals")).hasSize(2);

    cuvee.ok("ingest", table, csv("may", "2024-05-01 10:00,a,1", "2024-05-01 10:01,a,1"));
    merge();
    assertThat(rows()).containsAll(loaded).hasSize(9);

    assertThat(cuvee.ok("resume", table, "--task", "Task_other")).contains("held nothing");
    assertThat(cuvee.ok("resume", table)).contains(task);
    cuvee.ok("undo", merge());
    assertThat(rows()).hasSize(9);
    String config = rest.get("/tables/" + table).path("OFFLINE").toString();
    rest.put("/tables/" + table, Json.tree(config.replace("\"1h\"", "\"15m\"")));
    merge();
    assertThat(rows()).hasSize(5);
    assertThat(total()).isEqualTo(14);
  }

  @Test
  void laterMergesAreListedAndLateRowsStay() throws Exception {
    String first = merge();
    cuvee.ok("ingest", table, csv("late", "2024-03-01 10:20,a,7"));
    String second = merge();
    cleanUp();

    HttpRequest request =
        HttpRequest.newBuilder(URI.create(CLUSTER.url() + "/tasks/task/" + first + "/undo"))
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    HttpResponse<String> answer =
        HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).isEqualTo(409);
    assertThat(Json.tree(answer.body()).at("/laterTasks/0").asText()).isEqualTo(second);
    assertThat(cuvee.refused("undo", first)).contains(second, "--cascade");

    assertThat(cuvee.ok("undo", first, "--cascade")).contains(second);
    assertThat(rows()).containsAll(loaded).hasSize(9);
    assertThat(total()).isEqualTo(19);
  }

  @Test
  void overwrittenRowsStayAwayEvenIfAFilterHadDroppedThem() throws IOException {
    String spec =
        """
        {"type": "compact", "dataSource": "%s", "id": "only b", "interval": "2024-03-01/P1D",
         "transformSpec": {"filter": {"type": "selector", "dimension": "shop", "value": "b"}}}
        """;
    cuvee.ok("compact", Shell.write(base.resolve("spec.json"), spec.formatted(table)), "--wait");
    assertThat(rows()).hasSize(6);
    assertThat(cuvee.ok("undo", "only b", "--dry-run")).contains("can be undone");

    Path early = csv("early", "2024-03-01 10:05,a,50");
    cuvee.ok("ingest", table, early, "--replace", "2024-03-01T10:00Z/PT20M");
    assertThat(cuvee.refused("undo", "only b")).contains("overwritten");
    assertThat(total()).isEqualTo(60);
  }

  @Test
  void automaticCompactionLeavesAnUndoneChunkAloneButAPersonNeedNot() throws IOException {
    configureCompaction("hour");
    String id = compactAutomatically().at("/0/id").asText();
    assertThat(rows()).hasSize(6);
    cuvee.ok("undo", id);

    ListAppender<ILoggingEvent> log = new ListAppender<>();
    log.start();
    Logger logger = (Logger) LoggerFactory.getLogger(AutoCompactor.class);
    logger.addAppender(log);
    assertThat(compactAutomatically()).hasSize(1);
    logger.detachAppender(log);
    assertThat(log.list).as("a hold is no trouble").isEmpty();
    assertThat(rows()).isEqualTo(loaded);
    assertThat(rest.get("/druid/coordinator/v1/compaction/status?dataSource=" + table).toString())
        .contains("was undone");
    cuvee.ok("compact", table, "--segment-granularity", "day", "--wait");
    assertThat(TableSize.of(rest, table).segments()).isEqualTo(2);

    configureCompaction("day");
    assertThat(compactAutomatically()).hasSize(3);
    assertThat(rows()).hasSize(6);
  }

  @Test
  void segmentsAreListedAndTracedToTheirFiles() throws IOException {
    String task = merge();
    cleanUp();
    String name = snapshot().at("/segments/0/name").asText();

    assertThat(cuvee.ok("segments", table))
        .containsPattern(name + " +2024-03-01T10:00:00Z +2024-03-02T10:00:00Z +4 +\\d+ +\\w+")
        .contains("Saved by tasks  rows: 4");
    assertThat(cuvee.json("segments", table, name).path("rows").asInt()).isEqualTo(4);
    assertThat(cuvee.ok("segments", table, "--history"))
        .contains(task, "rows 4 -> 2 (rollup", "1a.csv", "1b.csv", "2a.csv", "2b.csv");
    assertThat(cuvee.ok("segments", table, name, "--history", "--limit", 3)).contains("--offset 3");
    JsonNode history = cuvee.json("segments", table, name, "--history");
    assertThat(history.path("steps")).hasSize(3);
    assertThat(history.at("/steps/1/receipt/foldedRows").asInt()).isEqualTo(2);

    assertThat(cuvee.refused("segments", table, "none")).contains("no live segment");
    assertThat(cuvee.refused("segments", table, "none", "--history")).contains("none");
    assertThat(cuvee.refused("segments", table, "--history", "--limit", 10_001)).contains("limit");
    assertThat(cuvee.refused("undo", table)).contains("cuvee tasks --table " + table);
    assertThat(cuvee.refused("undo", "Task_none")).contains("not found");
    assertThatThrownBy(() -> rest.post("/tasks/task/" + task + "/undo?dryrun=true"))
        .hasMessageContaining("'dryrun' is not a parameter");
  }

  private String merge() throws IOException {
    return cuvee.json("schedule", table, "--wait").path("MergeRollupTask").asText();
  }

  /** Two runs leave neither the inputs nor their lineage entries. */
  private void cleanUp() throws IOException {
    for (int run = 0; run < 2; run++) {
      rest.post("/periodictask/run?taskname=RetentionManager&tableName=" + table);
    }
    assertThat(rest.get("/segments/" + table + "/lineage?type=OFFLINE").path("lineageEntries"))
        .isEmpty();
  }

  private void configureCompaction(String rounding) throws IOException {
    String config =
        """
        {"dataSource": "%s", "granularitySpec":
          {"segmentGranularity": "day", "queryGranularity": "%s", "rollup": true}}
        """;
    rest.post(
        "/druid/coordinator/v1/config/compaction", Json.tree(config.formatted(table, rounding)));
  }

  /** Runs a search, which finds at most the first day, and returns all compactions so far. */
  private JsonNode compactAutomatically() throws IOException {
    String tasks = "/druid/indexer/v1/tasks?datasource=" + table;
    rest.post("/periodictask/run?taskname=CompactSegments&tableName=" + table);
    await()
        .pollInterval(Duration.ofMillis(20))
        .until(
            () ->
                rest.get(tasks).findValuesAsText("statusCode").stream()
                    .allMatch("SUCCESS"::equals));
    return rest.get(tasks);
  }

  private JsonNode snapshot() throws IOException {
    return cuvee.json("segments", table);
  }

  private List<String> rows() throws IOException {
    JsonNode answer =
        cuvee.json("sql", "select n, shop, time from \"" + table + "$stored\" limit 100");
    return answer.at("/resultTable/rows").valueStream().map(JsonNode::toString).sorted().toList();
  }

  private long total() throws IOException {
    return cuvee.json("sql", "select sum(n) from " + table).at("/resultTable/rows/0/0").asLong();
  }

  private Path folder() {
    return base.resolve(table);
  }

  private Path csv(String name, String... rows) throws IOException {
    return Shell.write(folder().resolve(name + ".csv"), "time,shop,n", String.join("\n", rows));
  }
}
