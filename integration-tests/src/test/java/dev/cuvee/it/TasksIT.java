package dev.cuvee.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The task API, timed runs and a task type from outside, with real merges in a real process. */
@Tag("long")
class TasksIT {
  private static final int OUT_OF_MEMORY = 3;
  private static final String TYPE = "MergeRollupTask";
  private static final String SCHEDULE = "/tasks/schedule?taskType=" + TYPE;
  private static final String SCHEMA =
      """
      {"schemaName": "t", "metricFieldSpecs": [{"name": "n", "dataType": "LONG"}],
       "dateTimeFieldSpecs": [{"name": "at", "dataType": "TIMESTAMP", "format": "TIMESTAMP",
                               "granularity": "1:MILLISECONDS"}]}
      """;
  private static final String TABLE =
      """
      {"tableName": "t", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "at"},
       "task": {"taskTypeConfigsMap": {%s}}}
      """;
  private static final String MERGE =
      """
      "MergeRollupTask": {"1day.bucketTimePeriod": "1d", "1day.bufferTimePeriod": "1d",
                          "schedule": "%s"}
      """;

  @TempDir Path folder;
  private Launcher cuvee;
  private ControllerClient rest;
  private LocalDate day = LocalDate.of(2020, 1, 1);

  @BeforeEach
  void open() throws IOException {
    cuvee = new Launcher(folder);
  }

  @AfterEach
  void close() {
    cuvee.close();
  }

  @Test
  void anOperatorSteersTasksAndNoEndingLeaks() throws Exception {
    CuveeProcess cluster = start(Map.of(), "minion.tags=minion_untagged, big", MERGE.formatted(""));
    assertThat(rest.get("/instances").path("instances").toString())
        .contains("Broker_127.0.0.1_", "Controller_127.0.0.1_", "Minion_embedded");
    assertThat(rest.get("/instances/Minion_embedded").path("tags")).hasSize(2);
    loadADay();
    assertThatThrownBy(() -> rest.post(SCHEDULE + "&minionInstanceTag=huge"))
        .hasMessageContaining("No connected minion has the tag 'huge'");
    send("PUT", "/tasks/" + TYPE + "/stop", "");
    assertThat(rest.get("/tasks/" + TYPE + "/state").asText()).isEqualTo("STOPPED");
    assertThatThrownBy(() -> rest.post(SCHEDULE)).hasMessageContaining("is stopped");
    send("PUT", "/tasks/" + TYPE + "/resume", "");

    send("POST", "/cluster/configs", "{\"MergeRollupTask.big.timeoutMs\": 1}");
    String late = schedule("&minionInstanceTag=big");
    assertThat(finalState(late)).isEqualTo("TIMED_OUT");
    assertThat(rest.get("/tasks/task/" + late + "/runtime/config").path("TaskTimeoutMs").asText())
        .isEqualTo("1");
    assertThat(rest.get("/tasks/subtask/" + late + "/progress").toString())
        .contains("MergeRollupTask.big.timeoutMs");
    JsonNode generator = rest.get("/tasks/generator/t_OFFLINE/" + TYPE + "/debug").path(0);
    assertThat(generator.path("parked").has(late + "_0")).isTrue();
    assertThat(generator.path("passedOver").toString()).contains("2020-01-02", "has failed");
    assertThat(generator.path("mostRecentErrorRunMessages")).hasSize(1);

    String order = "{\"taskType\": \"MergeRollupTask\", \"tableName\": \"t\", %s}";
    assertThatThrownBy(
            () -> send("POST", "/tasks/execute", order.formatted("\"taskConfigs\": {\"a\": 1}")))
        .hasMessageContaining("takes no taskConfigs");
    String mine =
        send("POST", "/tasks/execute", order.formatted("\"taskName\": \"mine\""))
            .path("t_OFFLINE")
            .asText();
    assertThat(finalState(mine)).isEqualTo("COMPLETED");
    rest.delete("/tasks/task/Task_MergeRollupTask_mine");
    send("PUT", "/tasks/" + TYPE + "/cleanup", "");
    assertThat(rest.get("/tasks/" + TYPE + "/tasks")).isEmpty();

    checkFiftyMergesLeakNothing(cluster);
  }

  private void checkFiftyMergesLeakNothing(CuveeProcess cluster) throws IOException {
    Path descriptors = Path.of("/proc/" + cluster.process().pid() + "/fd");
    assumeTrue(Files.isDirectory(descriptors), "Counting open files needs /proc");
    long openBefore = count(descriptors);
    for (int i = 0; i < 50; i++) {
      loadADay();
      String task = schedule(i % 3 == 0 ? "&minionInstanceTag=big" : "");
      if (i % 3 == 2) {
        rest.post("/tasks/task/" + task + "/cancel");
      }
      assertThat(finalState(task)).isNotEqualTo("FAILED");
    }
    loadADay();
    assertThat(finalState(schedule(""))).isEqualTo("COMPLETED");

    try (Stream<Path> scratch = Files.list(folder.resolve("data/minion"))) {
      Path attempts = scratch.filter(Files::isDirectory).findFirst().orElseThrow();
      await().until(() -> count(attempts) == 0);
    }
    await().untilAsserted(() -> assertThat(count(descriptors)).isLessThan(openBefore + 10));
    assertThat(liveSegments()).hasSize(52);
  }

  @Test
  void aTaskTypeFromAJarRunsOnceAPeriod() throws Exception {
    Path classes = folder.resolve("classes");
    Path jar = folder.resolve("checksum.jar");
    String example = "examples/task-type";
    run(
        "javac",
        "-cp",
        "cli/target/cuvee.jar",
        "-d",
        classes.toString(),
        example + "/ChecksumGenerator.java",
        example + "/ChecksumExecutor.java");
    run("jar", "cf", jar.toString(), "-C", classes.toString(), ".", "-C", example, "META-INF");
    start(
        Map.of("CUVEE_CLASSPATH", jar.toString()),
        "controller.task.scheduler.enabled=true\ncontroller.task.frequencyPeriod=1 \n",
        "\"ChecksumTask\": {}");
    loadADay();

    String name = liveSegments().get(0);
    String digest;
    try (Stream<Path> files = Files.list(folder.resolve("data/segments/t"))) {
      Path file =
          files
              .filter(each -> each.getFileName().toString().startsWith(name))
              .findFirst()
              .orElseThrow();
      digest = Hashing.sha256().hashBytes(Files.readAllBytes(file)).toString();
    }
    await()
        .untilAsserted(
            () ->
                assertThat(
                        rest.get("/segments/t/" + name + "/metadata").path("custom.map").asText())
                    .contains("\"ChecksumTask.sha256\":\"" + digest));
    assertThat(
            send("POST", "/sql", "{\"sql\": \"select sum(n) from t\"}")
                .at("/resultTable/rows/0/0")
                .asInt())
        .isEqualTo(3);

    assertThatThrownBy(() -> send("PUT", "/tables/t", TABLE.formatted(MERGE.formatted("wat"))))
        .hasMessageContaining("invalid cron schedule");
    send("PUT", "/tables/t", TABLE.formatted(MERGE.formatted("* * * * * ?")));
    await().until(() -> liveSegments().size() == 1);
  }

  @Test
  void workThatKillsTheProcessTwiceIsParked() throws Exception {
    Path classes = Files.createDirectories(folder.resolve("classes/META-INF/services"));
    Files.writeString(classes.resolve("dev.cuvee.minion.task.TaskExecutor"), "Glutton");
    String generators = "dev.cuvee.controller.tasktype.TaskGenerator";
    Files.copy(
        Path.of("examples/task-type/META-INF/services", generators), classes.resolve(generators));
    Path glutton =
        Files.writeString(
            folder.resolve("Glutton.java"),
            """
            public class Glutton implements dev.cuvee.minion.task.TaskExecutor {
              public String taskType() { return "ChecksumTask"; }
              public void execute(dev.cuvee.minion.task.TaskContext context) {
                context.report("" + new long[1 << 30].length);
              }
            }
            """);
    String classPath = folder.resolve("classes").toString();
    run(
        "javac",
        "-cp",
        "cli/target/cuvee.jar",
        "-d",
        classPath,
        "examples/task-type/ChecksumGenerator.java",
        glutton.toString());
    Map<String, String> environment = Map.of("CUVEE_CLASSPATH", classPath);
    CuveeProcess first = start(environment, "", "\"ChecksumTask\": {}");
    loadADay();
    rest.delete("/segments/t/" + liveSegments().get(0));
    // The process may die before it answers.
    var unused = catchThrowable(() -> rest.post("/tasks/schedule?taskType=ChecksumTask"));
    assertThat(first.exitCode()).isEqualTo(OUT_OF_MEMORY);
    assertThat(launch(environment, "").exitCode()).isEqualTo(OUT_OF_MEMORY);

    rest = new ControllerClient(launch(environment, "").address());
    String task = rest.get("/tasks/ChecksumTask/tasks").path(0).asText();
    assertThat(finalState(task)).isEqualTo("FAILED");
    assertThat(
            rest.get("/tasks/generator/t_OFFLINE/ChecksumTask/debug").findPath("parked").toString())
        .contains("died twice");
  }

  @Test
  void aBadPeriodStopsTheStart() throws Exception {
    CuveeProcess cluster = launch(Map.of(), "controller.task.frequencyPeriod=hourly");

    assertThat(cluster.exitCode()).isEqualTo(2);
    assertThat(cluster.err()).contains("controller.task.frequencyPeriod", "hourly").hasLineCount(1);
  }

  private CuveeProcess launch(Map<String, String> environment, String properties)
      throws IOException {
    Path config = Files.writeString(folder.resolve("cuvee.conf"), properties);
    return cuvee.runWith(
        environment,
        "start",
        "--port",
        0,
        "--data-dir",
        folder.resolve("data"),
        "--config",
        config);
  }

  private CuveeProcess start(Map<String, String> environment, String properties, String tasks)
      throws IOException {
    CuveeProcess cluster = launch(environment, properties);
    rest = new ControllerClient(cluster.address());
    send("POST", "/schemas", SCHEMA);
    send("POST", "/tables", TABLE.formatted(tasks));
    return cluster;
  }

  /** Two segments in a new bucket. */
  private void loadADay() throws IOException {
    day = day.plusDays(1);
    String path =
        "/ingestFromFile?tableNameWithType=t_OFFLINE&batchConfigMapStr="
            + ControllerClient.encode("{\"inputFormat\": \"csv\"}");
    for (int n = 1; n <= 2; n++) {
      byte[] csv = "at,n\n%s 0%s:00:00,%s\n".formatted(day, n, n).getBytes(UTF_8);
      rest.send("POST", path, "text/csv", body -> body.write(csv));
    }
  }

  private String schedule(String parameters) throws IOException {
    return rest.post(SCHEDULE + parameters).path(TYPE).asText();
  }

  private String finalState(String task) {
    return await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> rest.get("/tasks/task/" + task + "/state").asText(),
            state -> !state.matches("NOT_STARTED|IN_PROGRESS"));
  }

  private List<String> liveSegments() throws IOException {
    return rest.get("/segments/t?type=OFFLINE&excludeReplacedSegments=true")
        .at("/0/OFFLINE")
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  private JsonNode send(String method, String path, String json) throws IOException {
    return rest.send(method, path, "application/json", body -> body.write(json.getBytes(UTF_8)));
  }

  private static long count(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.count();
    }
  }

  private static void run(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
