package dev.cuvee.cli.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.cli.Shell;
import java.io.IOException;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerKeysTest {
  private static final Pattern KEY_LITERAL =
      Pattern.compile("(?<=\")(pinot\\.)?(controller|minion|broker|zookeeper)(\\.\\w+)+(?=\")");

  @TempDir Path folder;

  @ParameterizedTest
  @Timeout(30)
  @CsvSource({
    "controller, controller.retention.frequencyPerod, controller.retention.frequencyPeriod",
    "minion, minion.slot, minion.slots",
    "broker, broker.query.memory, broker.query.memoryMb",
    "zookeeper, zookeeper.ensamble, zookeeper.ensemble",
    "start, minion.memory, minion.memory.mb"
  })
  void eachRoleRefusesAMisspeltKeyBeforeItStarts(String role, String typed, String meant)
      throws IOException {
    Path data = folder.resolve("data");
    try (ServerSocket silent = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      Path config =
          Shell.write(
              folder.resolve("cuvee.properties"),
              "controller.zk.str=127.0.0.1:" + silent.getLocalPort(),
              typed + "=hunter2");

      assertThat(new Shell().refused(role, "--config", config, "--port", 0, "--data-dir", data))
          .contains("unknown setting '" + typed + "'; the nearest known one is " + meant)
          .doesNotContain("hunter2");
    }
    assertThat(data).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({
    "controller.dataDir, controller.data.dir",
    "contoller.zk.str, controller.zk.str",
    "datadir, dataDir",
    "brokr.timeoutMs, broker.timeoutMs",
    "minion.scratch.folder.for.tags, minion.",
    "pinot.minion.instanceId, pinot.minion.instance.id",
    "MergeRollupTask.timeoutMS, MergeRollupTask.timeoutMs",
    "PurgeTask.night.maxAttemptPerTask, PurgeTask.night.maxAttemptsPerTask",
    "pinot.controler.storage.factory.s3.endpoint, pinot.controller.storage.factory.s3.endpoint",
    "Security.clusterSecret, security.clusterSecret",
    "securty.user.ann.password, security.user.ann.password",
    "security.users.ann.password, security.user.ann.password",
    "security.user.a.b.pasword, security.user.a.b.password",
    "security.user.a:b.token, security.user.NAME.token"
  })
  void aRefusalNamesTheNearestKey(String typed, String meant) {
    assertThatThrownBy(() -> ServerKeys.check(Set.of(typed)))
        .hasMessageContaining("the nearest known one is " + meant);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "controller.mode",
        "controller.vip.port",
        "controller.timeout",
        "controller.task.skipLateCronSchedule",
        "minion.maxAllowedSubTasksPerTask",
        "pinot.minion.port",
        "pinot.broker.routing.table.builder.class",
        "pinot.controller.storage.factory.class.s3",
        "pinot.controller.storage.factory.gs.projectId",
        "pinot.controller.storage.factory.s3a.region",
        "pinot.set.instance.id.to.hostname",
        "MergeRollupTask.night.timeoutMs",
        "security.user.a.b.token"
      })
  void pinotsKeysAndThoseWithANameInThemPass(String key) {
    assertThatNoException().isThrownBy(() -> ServerKeys.check(Set.of(key)));
  }

  @Test
  void theSharedFileOfTheDockerClusterPasses() throws IOException {
    Properties shared = new Properties();
    shared.load(new StringReader(Files.readString(Path.of("../docker/cuvee.properties"))));

    assertThat(shared)
        .containsKeys("zookeeper.host", "controller.host", "minion.host", "broker.host");
    assertThatNoException().isThrownBy(() -> ServerKeys.check(shared.stringPropertyNames()));
  }

  @Test
  void theListHoldsExactlyTheKeysThatTheSourceReads() throws IOException {
    Set<String> read = new TreeSet<>(Set.of("dataDir"));
    for (String module :
        List.of("common-proto", "controller", "iceberg", "minion", "broker", "cli")) {
      try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          KEY_LITERAL
              .matcher(Files.readString(file))
              .results()
              .map(MatchResult::group)
              .forEach(read::add);
        }
      }
    }
    assertThat(ServerKeys.KNOWN).containsExactlyInAnyOrderElementsOf(read);
  }
}
