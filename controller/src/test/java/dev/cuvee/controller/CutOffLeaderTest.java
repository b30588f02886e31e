package dev.cuvee.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Ticker;
import com.google.common.io.Closer;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.zookeeper.FlakyProxy;
import dev.cuvee.controller.tasktype.TaskTypes;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.curator.test.InstanceSpec;
import org.apache.zookeeper.server.embedded.ExitHandler;
import org.apache.zookeeper.server.embedded.ZooKeeperServerEmbedded;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Controllers on a real ensemble of three, with the timings of ZooKeeper's sample config. */
@Timeout(120)
class CutOffLeaderTest {
  private record Member(int clientPort, int peerPort, int electionPort) {
    static Member onFreePorts() {
      return new Member(
          InstanceSpec.getRandomPort(), InstanceSpec.getRandomPort(), InstanceSpec.getRandomPort());
    }
  }

  private final List<Member> members = Stream.generate(Member::onFreePorts).limit(3).toList();
  private final Closer started = Closer.create();
  @TempDir private Path folder;

  @AfterEach
  void stop() throws IOException {
    started.close();
  }

  @Test
  void aLeaderWhoseZooKeeperIsCutOffHasStoppedBeforeItsSuccessorWrites() throws Exception {
    // Of two empty servers, the one with the higher id leads. The third follows it by the proxy.
    startServer(1, peer(2));
    startServer(2, peer(2));
    Controller first = startController(2);
    FlakyProxy proxy = new FlakyProxy(members.get(1).peerPort());
    startServer(3, proxy.address());
    started.register(proxy::close);
    Controller old = startController(3);
    first.close();
    await().atMost(Duration.ofMinutes(1)).until(old::leads);
    Controller successor = startController(1);

    proxy.cutSilently();
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(successor::leads);
    successor.catalog().update(tx -> new DefinitionWriter(tx).putTable(Clicks.config(1)));

    assertThat(old.leads()).isFalse();
  }

  private String peer(int id) {
    return "127.0.0.1:" + members.get(id - 1).peerPort();
  }

  private void startServer(int id, String peerAddressOfSecond) throws Exception {
    Path data = Files.createDirectories(folder.resolve("zookeeper-" + id));
    Files.writeString(data.resolve("myid"), id + "\n");
    Properties config = new Properties();
    config.putAll(Map.of("tickTime", "2000", "initLimit", "10", "syncLimit", "5"));
    config.setProperty("dataDir", data.toString());
    config.setProperty("admin.enableServer", "false");
    config.setProperty("clientPortAddress", "127.0.0.1");
    config.setProperty("clientPort", "" + members.get(id - 1).clientPort());
    for (int other = 1; other <= members.size(); other++) {
      String peer = other == 2 ? peerAddressOfSecond : peer(other);
      config.setProperty("server." + other, peer + ":" + members.get(other - 1).electionPort());
    }
    ZooKeeperServerEmbedded server =
        ZooKeeperServerEmbedded.builder()
            .baseDir(data)
            .configuration(config)
            .exitHandler(ExitHandler.LOG_ONLY)
            .build();
    started.register(server::close);
    server.start();
  }

  private Controller startController(int serverId) throws IOException {
    Map<String, String> settings =
        Map.of(
            "controller.zk.str",
            "127.0.0.1:" + members.get(serverId - 1).clientPort(),
            "controller.port",
            "0",
            "controller.data.dir",
            folder.resolve("store").toString());
    Controller controller =
        Controller.start(
            ControllerConfig.from(settings),
            new TaskTypes(List.of()),
            Ticker.systemTicker(),
            new PrometheusMeterRegistry(PrometheusConfig.DEFAULT),
            () -> true);
    started.register(controller::close);
    return controller;
  }
}
