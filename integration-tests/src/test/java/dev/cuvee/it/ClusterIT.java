package dev.cuvee.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterIT {
  @TempDir Path folder;
  private Launcher cuvee;

  @BeforeEach
  void open() throws IOException {
    cuvee = new Launcher(folder);
  }

  @AfterEach
  void close() {
    cuvee.close();
  }

  @Test
  void theTutorialWorksWithAProcessForEachRole() throws Exception {
    CuveeProcess zooKeeper =
        cuvee.run("StartZookeeper", "-zkPort", 0, "-dataDir", folder.resolve("zk"));
    String zk = zooKeeper.address();
    List<CuveeProcess> roles =
        List.of(
            cuvee.run(
                "StartController",
                "-zkAddress",
                zk,
                "-controllerPort",
                0,
                "-dataDir",
                folder.resolve("controller")),
            cuvee.run("StartBroker", "-zkAddress", zk, "-brokerPort", 0),
            cuvee.run("StartMinion", "-zkAddress", zk, "-minionPort", 0),
            cuvee.run("minion", "--zk", zk, "--port", 0));
    for (CuveeProcess role : roles) {
      assertThat(get(role.address() + "/health")).isEqualTo("OK");
      assertThat(get(role.address() + "/metrics")).contains("jvm_memory_used_bytes");
    }

    new Tutorial(cuvee, roles.get(0).address()).runAll();

    assertThat(get(roles.get(0).address() + "/tables/livebrokers"))
        .contains("pageViews_OFFLINE", "\"port\":" + URI.create(roles.get(1).address()).getPort());
    for (int role = roles.size() - 1; role >= 0; role--) {
      roles.get(role).terminate();
      assertThat(roles.get(role).err()).isEmpty();
    }
    zooKeeper.terminate();
    assertThat(zooKeeper.err()).isEmpty();
    assertThat(cuvee.temporaryFiles()).isEmptyDirectory();
  }

  @Test
  void whatWasAcknowledgedSurvivesKill9() throws Exception {
    CuveeProcess cluster = start();
    Tutorial tutorial = new Tutorial(cuvee, cluster.address());
    tutorial.addTable();
    tutorial.load();
    cluster.kill();

    cluster = start();
    tutorial = new Tutorial(cuvee, cluster.address());
    tutorial.checkLoaded();
    List<ProcessHandle> workers = cluster.process().children().toList();
    tutorial.merge();
    cluster.kill();

    cluster = start();
    tutorial = new Tutorial(cuvee, cluster.address());
    tutorial.checkMerged();
    tutorial.cleanUp();
    await().untilAsserted(() -> assertThat(workers).isNotEmpty().noneMatch(ClusterIT::isRunning));

    checkKeepsItsFolderAndStopsQuietly(cluster);
  }

  private void checkKeepsItsFolderAndStopsQuietly(CuveeProcess cluster) throws Exception {
    CuveeProcess rival = start();
    assertThat(rival.exitCode()).isEqualTo(2);
    assertThat(rival.err()).contains("another process is using").hasLineCount(1);

    List<ProcessHandle> workers = cluster.process().children().toList();
    cluster.terminate();
    assertThat(cluster.err()).isEmpty();
    assertThat(workers).isNotEmpty().noneMatch(ProcessHandle::isAlive);
  }

  @Test
  void theDemoChecksItsTotalsAndLeavesNothingBehind() throws Exception {
    CuveeProcess demo = cuvee.run("demo");
    assertThat(demo.succeeds()).containsPattern("segments +168 +7\\n");
    assertThat(demo.err()).isEmpty();
    assertThat(cuvee.temporaryFiles()).isEmptyDirectory();
  }

  @Test
  void theServedDemoHasWorkDoneAndWorkLeftAndCleansUpWhenStopped() throws Exception {
    CuveeProcess demo = cuvee.run("demo", "--serve");
    String console = demo.address();
    assertThat(get(console)).contains("<title>Cuvée</title>");
    assertThat(get(console + "overview/tables"))
        .contains("\"level\":\"\"", "\"level\":\"6hours\"", "\"level\":\"1day\"");
    assertThat(get(console + "tasks/generator/traffic/MergeRollupTask/debug"))
        .containsPattern("\"subtasksDue\":[1-9]");
    demo.process().destroy();
    // An open console keeps asking while the cluster stops.
    await()
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                catchThrowable(() -> get(console + "overview")) != null
                    && !demo.process().isAlive());
    assertThat(demo.err()).isEmpty();
    assertThat(cuvee.temporaryFiles()).isEmptyDirectory();
  }

  private CuveeProcess start() throws IOException {
    return cuvee.run("start", "--port", 0, "--data-dir", folder.resolve("data"));
  }

  /** An orphan that nothing reaps, as in a container, counts as alive but has no command. */
  private static boolean isRunning(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }

  private static String get(String url) throws Exception {
    HttpRequest request = HttpRequest.newBuilder(URI.create(url)).build();
    HttpResponse<String> response =
        HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(url).isEqualTo(200);
    return response.body();
  }
}
