package dev.cuvee.controller.state.zookeeper;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static dev.cuvee.controller.state.zookeeper.Znodes.ANY_VERSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.protobuf.ByteString;
import dev.cuvee.controller.TestZooKeeper;
import dev.cuvee.controller.state.zookeeper.Znodes.Change;
import dev.cuvee.controller.state.zookeeper.Znodes.Create;
import dev.cuvee.controller.state.zookeeper.Znodes.Delete;
import dev.cuvee.controller.state.zookeeper.Znodes.Update;
import dev.cuvee.controller.state.zookeeper.Znodes.Znode;
import dev.cuvee.proto.client.Cluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.test.TestingServer;
import org.apache.zookeeper.KeeperException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Runs the same cases on the simulation's ZooKeeper and on a real one. */
class ZnodesContractTest {
  private static final ByteString ONE = copyFromUtf8("one");
  private static final List<Znodes> BOTH = new ArrayList<>();
  private static TestingServer server;
  private static CuratorFramework curator;

  @BeforeAll
  static void start() throws Exception {
    server = TestZooKeeper.start();
    curator = new Cluster(server.getConnectString(), "contract").connect();
    BOTH.addAll(List.of(new CuratorZnodes(curator), new MemoryZnodes()));
  }

  @AfterAll
  static void stop() throws IOException {
    curator.close();
    server.close();
  }

  @ParameterizedTest
  @FieldSource("BOTH")
  void ensuringAZnodeAgainChangesNothing(Znodes znodes) throws Exception {
    znodes.ensure("/ensured/a/b");
    znodes.transact(new Update("/ensured/a/b", ONE, 0), List.of());
    znodes.ensure("/ensured/a/b");

    assertThat(znodes.find("/ensured/a/b")).contains(new Znode(ONE, 1));
    assertThat(znodes.readChildren(List.of("/ensured/a"))).isEqualTo(Map.of("b", ONE));
  }

  @ParameterizedTest
  @FieldSource("BOTH")
  void onlyTheLatestTermWrites(Znodes znodes) throws IOException {
    MetadataStore deposed = ZooKeeperStore.beginTerm(znodes, MemoryStore.CLUSTER);
    deposed.write(List.of(MetadataStore.put("early", ONE)));
    MetadataStore leader = ZooKeeperStore.beginTerm(znodes, MemoryStore.CLUSTER);

    assertThatIOException()
        .isThrownBy(() -> deposed.write(List.of(MetadataStore.put("late", ONE))))
        .withMessage("Another controller has taken over");
    assertThat(leader.readAll()).isEqualTo(Map.of("early", ONE));
  }

  @Test
  void randomTransactionsGetTheSameAnswersAndLeaveTheSameZnodes() throws Exception {
    List<String> paths = List.of("/r/a", "/r/b", "/r/a/x", "/r/a/y", "/r/b/x");
    Znodes real = BOTH.get(0);
    Znodes memory = BOTH.get(1);
    real.ensure("/r");
    memory.ensure("/r");
    Random random = new Random(1);
    Set<String> answers = new TreeSet<>();
    for (int round = 0; round < 200; round++) {
      ByteString data = copyFromUtf8("round " + round);
      int version = real.find("/r").orElseThrow().version();
      Update first = new Update("/r", data, random.nextInt(10) == 0 ? version + 1 : version);
      List<Change> others = new ArrayList<>();
      for (int count = 1 + random.nextInt(2); count > 0; count--) {
        String path = paths.get(random.nextInt(paths.size()));
        others.add(
            switch (random.nextInt(4)) {
              case 0 -> new Delete(path);
              case 1 -> new Update(path, data, random.nextBoolean() ? ANY_VERSION : 0);
              default -> new Create(path, data);
            });
      }

      String answer = answer(() -> real.transact(first, others));
      assertThat(answer(() -> memory.transact(first, others))).as("%s", others).isEqualTo(answer);
      answers.add(answer);
      for (String path : paths) {
        assertThat(memory.find(path)).isEqualTo(real.find(path));
        assertThat(answer(() -> new TreeSet<>(memory.children(path))))
            .isEqualTo(answer(() -> new TreeSet<>(real.children(path))));
      }
    }
    assertThat(answers).contains("20", "BADVERSION", "NODEEXISTS", "NONODE", "NOTEMPTY");
  }

  private static String answer(Callable<?> request) throws Exception {
    try {
      return request.call().toString();
    } catch (KeeperException e) {
      return e.code().name();
    }
  }
}
