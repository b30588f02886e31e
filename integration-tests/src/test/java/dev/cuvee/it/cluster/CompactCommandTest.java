package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.TableSize;
import dev.cuvee.format.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Size advice, {@code compact} and automatic compaction, against a real cluster. */
class CompactCommandTest {
  private static final String CONFIGS = "/druid/coordinator/v1/config/compaction";
  private static final String TWINS = "/druid/indexer/v1/compaction/config";
  private static final String DAILY = "'granularitySpec': {'segmentGranularity': 'day'}";
  @TempDir static Path base;

  @RegisterExtension
  static final SharedCluster CLUSTER =
      new SharedCluster(() -> Map.of("controller.compaction.frequencyPeriod", "-1s"));

  private final Shell cuvee = new Shell("--controller", CLUSTER.url());
  private final ControllerClient rest = new ControllerClient(CLUSTER.url());
  private String table;

  /** Each of three days has two segments, of the shops a and b, which sell 1 and 2. */
  @BeforeEach
  void loadThreeDays(TestInfo test) throws IOException {
    table = test.getTestMethod().orElseThrow().getName();
    for (int day = 1; day <= 3; day++) {
      csv(day + "a", "2024-03-0" + day + " 10:00,a,1", "2024-03-0" + day + " 10:30,b,2");
      csv(day + "b", "2024-03-0" + day + " 10:10,a,1", "2024-03-0" + day + " 10:40,b,2");
    }
    cuvee.ok("table", "create", table, "--from", base.resolve(table), "--bucket", "1d");
    cuvee.ok("ingest", table, base.resolve(table));
  }

  @Test
  void theAdviceIsAcceptedAndMends() throws IOException {
    assertThat(cuvee.ok("table", "health", table))
        .containsPattern("2024-03-01/2024-04-01 +too small +6 +12 ")
        .contains("monthly.bucketTimePeriod", "--apply");
    assertThat(cuvee.ok("table", "show", table)).doesNotContain("monthly");
    cuvee.ok("table", "health", table, "--apply");
    assertThat(cuvee.ok("schedule", table, "--wait")).contains("After   segments: 1, rows: 12");
    assertThat(cuvee.json("table", "health", table).path("healthy").asBoolean()).isTrue();

    assertThat(cuvee.ok("table", "health", table, "--target-rows", 4, "--apply"))
        .contains("too large");
    assertThat(cuvee.ok("schedule", table, "--wait")).contains("After   segments: 3, rows: 12");
    assertThat(cuvee.ok("table", "health", table)).contains("Nothing needs mending");
    assertThat(cuvee.refused("table", "health", table, "--target-rows", 0)).contains("targetRows");
    assertThat(cuvee.refused("table", "health", "missing")).contains("not found");
  }

  @Test
  void flagsMakeTheSpec() throws IOException {
    assertThat(
            compact(
                "--interval 2024-03-01/P2D --segment-granularity day --query-granularity 1h --rollup"))
        .contains("Read   segments: 4, rows: 8", "Wrote  segments: 2, rows: 4");
    assertThat(
            compact(
                "--segment-granularity month --time-zone Asia/Tokyo --range shop --target-rows 4"))
        .contains("Wrote  segments: 2, rows: 8");
    assertThat(compact("--segment-granularity year --shards 1 --hash shop"))
        .contains("Wrote  segments: 1, rows: 8");
    assertThat(total()).isEqualTo(18);
    assertThat(cuvee.refused("compact", table, "--range", "shop", "--shards", 2))
        .contains("--range");
    assertThat(cuvee.refused("compact", table, "--query-granularity", "often")).contains("often");
    assertThat(cuvee.run("compact", table, "--interval", "2020-01-01/P1D", "--wait")).isOne();
    assertThat(cuvee.err).contains("failed", "2020-01-01");
  }

  @Test
  void aFileHoldsTheSpec() throws IOException {
    String spec = cuvee.ok("compact", table, "--segment-granularity", "day", "--dry-run");
    Path file = Shell.write(base.resolve("spec.json"), spec);
    assertThat(TableSize.of(rest, table).segments()).isEqualTo(6);
    assertThat(cuvee.refused("compact", file, "--rollup")).contains("whole spec");
    JsonNode result = cuvee.json("compact", file, "--wait");
    assertThat(result.at("/status/statusCode").asText()).isEqualTo("SUCCESS");
    assertThat(TableSize.of(rest, table).segments()).isEqualTo(3);
    assertThat(cuvee.refused("compact", base.resolve("none.json"))).contains("no such file");
  }

  @Test
  void onlyLateDataOrAnEditCausesWork() throws IOException {
    configure(DAILY);
    assertThat(counts()).containsExactly(2, 0, 1);
    assertThat(remainingBytes()).isPositive();
    assertThat(search()).containsExactly("2024-03-02/2024-03-03", "2024-03-01/2024-03-02");
    assertThat(counts()).containsExactly(0, 2, 1);
    assertThat(remainingBytes()).isZero();
    assertThat(search()).isEmpty();

    configure(DAILY + ", 'skipOffsetFromLatest': 'PT0S', 'ioConfig': {'dropExisting': true}");
    assertThat(search()).containsExactly("2024-03-03/2024-03-04");
    cuvee.ok("ingest", table, csv("late", "2024-03-01 23:00,c,4"));
    assertThat(search()).containsExactly("2024-03-01/2024-03-02");

    configure(
        "'granularitySpec': {'segmentGranularity': 'day', 'queryGranularity': 'day', 'rollup': true}");
    assertThat(search()).hasSize(2);
    assertThat(TableSize.of(rest, table).rows()).isEqualTo(3 + 2 + 4);
    assertThat(total()).isEqualTo(22);
    assertThat(search()).isEmpty();
  }

  @Test
  void aLargeChunkIsSkipped() throws IOException {
    configure(DAILY + ", 'inputSegmentSizeBytes': 100");
    assertThat(search()).isEmpty();
    assertThat(counts()).containsExactly(0, 0, 3);
  }

  @Test
  void aFailingChunkWaitsWhileTheOthersGoOn() throws IOException {
    String most = "2024-03-02 11:00,a," + Long.MAX_VALUE;
    cuvee.ok("ingest", table, csv("overflow", most));
    configure(
        "'granularitySpec': {'segmentGranularity': 'day', 'queryGranularity': 'day', 'rollup': true}");
    assertThat(search()).hasSize(2);
    assertThat(counts()).containsExactly(0, 1, 2);
    assertThat(status().path("message").asText()).contains("2024-03-02/2024-03-03");
    assertThat(search()).isEmpty();
    configure(DAILY);
    assertThat(search()).hasSize(2);
    assertThat(counts()).containsExactly(0, 2, 1);
  }

  @Test
  void bothPathsShowTheSameConfigs() throws IOException {
    String twin = TWINS + "/datasources/" + table;
    configure(DAILY);
    assertThat(rest.get(twin).path("skipOffsetFromLatest").asText()).isEqualTo("P1D");
    rest.post(twin, json("{'dataSource': '" + table + "', 'taskPriority': 7}"));
    assertThat(rest.get(CONFIGS + "/" + table).path("taskPriority").asInt()).isEqualTo(7);
    assertThat(rest.get(CONFIGS).findValuesAsText("dataSource")).contains(table);
    assertThat(rest.get(twin + "/history").findValuesAsText("taskPriority"))
        .containsExactly("7", "25");
    assertThat(rest.get(CONFIGS + "/" + table + "/history?count=1")).hasSize(1);
    assertThat(rest.get(CONFIGS + "/" + table + "/history?interval=2000/2001")).isEmpty();

    rest.delete(twin);
    assertThat(status().path("scheduleStatus").asText()).isEqualTo("NOT_ENABLED");
    assertThat(search()).isEmpty();
    assertThatThrownBy(() -> rest.delete(CONFIGS + "/" + table)).hasMessageContaining("no compact");
    configure(DAILY);
    cuvee.ok("table", "delete", table, "--yes");
    assertThatThrownBy(() -> rest.get(twin)).hasMessageContaining("no compaction config");
    configure(DAILY);
    assertThat(counts()).containsExactly(0, 0, 0);

    rest.post(CONFIGS + "/taskslots?ratio=0.5&max=1");
    rest.post(TWINS + "/cluster", json("{'compactionPolicy': {'priorityDatasource': 'x'}}"));
    assertThat(rest.get(TWINS + "/cluster").toString()).contains(":0.5,", ":1,", "\"x\"");
  }

  @Test
  void mistakesAreNamed() {
    Map.of(
            "'skipOffsetFromLatest': '1 day'", "skipOffsetFromLatest",
            "'skipOffsetFromLatest': 'P-1D'", "skipOffsetFromLatest",
            "'inputSegmentSizeBytes': -1", "inputSegmentSizeBytes",
            "'dimensionsSpec': {'dimensions': ['nothing']}", "nothing",
            "'transformSpec': {'filter': {'type': 'javascript'}}", "javascript")
        .forEach(
            (keys, cause) -> assertThatThrownBy(() -> configure(keys)).hasMessageContaining(cause));
    assertThatThrownBy(() -> rest.post(CONFIGS + "/taskslots?ratio=2"))
        .hasMessageContaining("0 to");
    assertThatThrownBy(() -> rest.post(TWINS + "/datasources/a", json("{'dataSource': 'b'}")))
        .hasMessageContaining("'a'");
  }

  private String compact(String flags) {
    return cuvee.ok((Object[]) ("compact " + table + " --wait " + flags).split(" "));
  }

  private void configure(String keys) throws IOException {
    rest.post(CONFIGS, json("{'dataSource': '%s', %s}".formatted(table, keys)));
  }

  /** Runs a search and all its tasks, and returns their intervals in the order of their start. */
  private List<String> search() throws IOException {
    String tasks = "/druid/indexer/v1/tasks?datasource=" + table;
    List<String> before = rest.get(tasks).findValuesAsText("id");
    rest.post("/periodictask/run?taskname=CompactSegments&tableName=" + table);
    await()
        .pollInterval(Duration.ofMillis(20))
        .until(() -> counts().get(0) == 0 && rest.get(tasks + "&state=running").isEmpty());
    List<String> intervals = new ArrayList<>();
    for (JsonNode task :
        rest.get(tasks)
            .valueStream()
            .filter(task -> !before.contains(task.path("id").asText()))
            .sorted(Comparator.comparing(task -> Instant.parse(task.path("createdTime").asText())))
            .toList()) {
      String id = task.path("id").asText();
      assertThat(id).startsWith("coordinator-issued");
      JsonNode spec = rest.get("/druid/indexer/v1/task/" + ControllerClient.encode(id));
      intervals.add(spec.at("/payload/ioConfig/inputSpec/interval").asText());
    }
    return intervals;
  }

  private JsonNode status() throws IOException {
    return rest.get("/druid/coordinator/v1/compaction/status?dataSource=" + table)
        .at("/latestStatus/0");
  }

  /** The chunks that await compaction, are compacted, and are skipped. */
  private List<Integer> counts() throws IOException {
    JsonNode status = status();
    return List.of(
        status.get("intervalCountAwaitingCompaction").asInt(),
        status.get("intervalCountCompacted").asInt(),
        status.get("intervalCountSkipped").asInt());
  }

  private long remainingBytes() throws IOException {
    return rest.get("/druid/coordinator/v1/compaction/progress?dataSource=" + table)
        .get("remainingSegmentSize")
        .asLong();
  }

  private long total() throws IOException {
    return cuvee.json("sql", "select sum(n) from " + table).at("/resultTable/rows/0/0").asLong();
  }

  private Path csv(String name, String... rows) throws IOException {
    return Shell.write(
        base.resolve(table).resolve(name + ".csv"), "time,shop,n", String.join("\n", rows));
  }

  private static JsonNode json(String singleQuoted) {
    return Json.tree(singleQuoted.replace('\'', '"'));
  }
}
