package dev.cuvee.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.awaitility.core.ConditionFactory;
import org.testcontainers.DockerClientFactory;

/** The cluster that {@code docker/up} starts, with its own name, volumes and free ports. */
final class ComposeCluster {
  static final String IMAGE = "cuvee-test";

  private static final Path LOGS = Path.of("integration-tests/target/containers.log");

  /** Only a table's own schedule and the tests' calls start work, and orphans go soon. */
  private static final String SETTINGS =
      """
      controller.task.frequencyPeriod=0
      controller.retention.frequencyPeriod=-1s
      controller.retentionManager.untrackedSegmentsRetentionTimeInDays=0
      """;

  private final String project = "cuvee-test-" + UUID.randomUUID().toString().substring(0, 8);
  private final Path config;
  private List<Node> nodes = List.of();

  ComposeCluster(Path folder) throws IOException {
    String shipped = Files.readString(Path.of("docker/cuvee.properties"));
    config = Files.writeString(folder.resolve("cuvee.properties"), shipped + SETTINGS);
    assertThat(config.toFile().setReadable(true, false)).isTrue();
  }

  static boolean hasEngine() throws InterruptedException {
    try {
      ProcessBuilder info = new ProcessBuilder("docker", "ps").redirectErrorStream(true);
      return info.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor() == 0;
    } catch (IOException notInstalled) {
      return false;
    }
  }

  /** A wait that is long enough for a slow machine. */
  static ConditionFactory patiently(String what) {
    return await(what).pollInterval(Duration.ofMillis(500)).atMost(Duration.ofMinutes(5));
  }

  void start() throws IOException, InterruptedException {
    run("docker/up", "--scale", "minion=2");
    nodes =
        DockerClientFactory.instance()
            .client()
            .listContainersCmd()
            .withLabelFilter(Map.of("com.docker.compose.project", project))
            .exec()
            .stream()
            .sorted(comparing(listed -> listed.getNames()[0]))
            .map(
                listed -> new Node(listed.labels.get("com.docker.compose.service"), listed.getId()))
            .toList();
  }

  void stop() throws IOException, InterruptedException {
    Files.writeString(LOGS, run("docker/compose", "logs", "--no-color"));
    run("docker/compose", "down", "--volumes", "--timeout", "1");
  }

  String network() {
    return project + "_default";
  }

  /** Those whose service's name starts like this. */
  List<Node> nodes(String role) {
    return nodes.stream().filter(node -> node.service().startsWith(role)).toList();
  }

  Node leader() {
    return patiently("one leader")
        .ignoreExceptions()
        .until(
            () -> nodes("controller").stream().filter(ComposeCluster::leads).toList(),
            leaders -> leaders.size() == 1)
        .get(0);
  }

  private static boolean leads(Node controller) {
    try {
      return Http.get(controller.url() + "/metrics").contains("\ncuvee_leader 1");
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private String run(String... command) throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder
        .environment()
        .putAll(
            Map.of(
                "COMPOSE_PROJECT_NAME", project,
                "COMPOSE_FILE",
                    "docker/compose.yaml:integration-tests/src/test/resources/compose.test.yaml",
                "COMPOSE_HTTP_TIMEOUT", "600",
                "CUVEE_IMAGE", IMAGE,
                "CUVEE_CONFIG", config.toString(),
                "CUVEE_PORT", "",
                "CUVEE_SECOND_PORT", "",
                "CUVEE_BROKER_PORT", ""));
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as("%s printed: %s", command[0], output).isZero();
    return output;
  }
}
