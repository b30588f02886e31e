package dev.cuvee.it;

import static dev.cuvee.it.ComposeCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.github.dockerjava.api.model.Ports;
import dev.cuvee.cli.client.ControllerClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.startupcheck.OneShotStartupCheckStrategy;

/** The image and the Compose file. The tests share one cluster, so the faults come last. */
@Tag("containers")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ContainersIT {
  @TempDir static Path folder;
  private static ComposeCluster cluster;

  @BeforeAll
  static void start() throws Exception {
    boolean runs = Boolean.getBoolean("containers.required") || ComposeCluster.hasEngine();
    if (!runs) {
      System.out.println("Skipping the container tests: no Docker engine answers.");
    }
    assumeTrue(runs, "a Docker engine answers");
    cluster = new ComposeCluster(folder);
    cluster.start();
  }

  @AfterAll
  static void stop() throws Exception {
    if (cluster != null) {
      cluster.stop();
    }
  }

  @Test
  void theHeapFollowsTheMemoryLimit() {
    try (GenericContainer<?> container = new GenericContainer<>(ComposeCluster.IMAGE)) {
      container
          .withCommand("--version")
          .withEnv("JAVA_TOOL_OPTIONS", "-Xlog:gc+init")
          .withCreateContainerCmdModifier(create -> create.getHostConfig().withMemory(500L << 20))
          .withStartupCheckStrategy(
              new OneShotStartupCheckStrategy().withTimeout(Duration.ofMinutes(5)))
          .start();
      assertThat(container.getLogs()).contains("Heap Max Capacity: 300M");
    }
  }

  @Test
  void noRoleIsRootOrPublishedBeyondLoopback() throws Exception {
    assertThat(cluster.nodes("")).hasSize(8);
    for (Node node : cluster.nodes("")) {
      assertThat(node.execInContainer("stat", "-c", "%u", "/proc/1").getStdout())
          .isEqualTo("10001\n");
    }
    assertThat(cluster.nodes(""))
        .flatMap(
            node ->
                node
                    .getContainerInfo()
                    .getNetworkSettings()
                    .getPorts()
                    .getBindings()
                    .values()
                    .stream()
                    .filter(Objects::nonNull)
                    .flatMap(Arrays::stream)
                    .map(Ports.Binding::getHostIp)
                    .toList())
        .containsExactly("127.0.0.1", "127.0.0.1", "127.0.0.1");
  }

  @Test
  void theTutorialWorksThroughEitherController() throws Exception {
    for (Node controller : cluster.nodes("controller")) {
      try (Launcher cuvee =
          new Launcher(Files.createDirectory(folder.resolve(controller.service())))) {
        patiently("a healthy controller").until(controller::passesHealthCheck);
        new Tutorial(cuvee, controller.url()).runAll();
        new ControllerClient(controller.url()).delete("/tableConfigs/pageViews");
      }
    }
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void everyAcknowledgedRowIsReadOnceThroughFaults() throws Exception {
    try (Workload workload = new Workload(cluster)) {
      new FaultRound(cluster, workload, Long.getLong("faults.seed", 1))
          .run(Integer.getInteger("faults.count", 9));
    }
  }
}
