package dev.cuvee.controller.state.zookeeper;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static dev.cuvee.controller.state.zookeeper.MetadataStore.delete;
import static dev.cuvee.controller.state.zookeeper.MetadataStore.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.protobuf.ByteString;
import dev.cuvee.controller.TestZooKeeper;
import dev.cuvee.controller.state.zookeeper.FlakyProxy.Loss;
import dev.cuvee.proto.JournalPage.Write;
import dev.cuvee.proto.client.Cluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ZooKeeperStoreTest {
  private static final ByteString ONE = copyFromUtf8("one");
  private static final ByteString TWO = copyFromUtf8("two");
  private static TestingServer zooKeeper;

  private final Cluster cluster = new Cluster(zooKeeper.getConnectString(), "" + UUID.randomUUID());
  private final CuratorFramework curator = cluster.connect();

  @BeforeAll
  static void startZooKeeper() throws Exception {
    zooKeeper = TestZooKeeper.start();
  }

  @AfterAll
  static void stopZooKeeper() throws IOException {
    zooKeeper.close();
  }

  @AfterEach
  void disconnect() {
    curator.close();
  }

  @Test
  void theNextTermReadsWhatWasWritten() throws IOException {
    MetadataStore first = term(curator);
    first.write(List.of(put("a/é #1", ONE), put("b", ONE), put("empty", ByteString.EMPTY)));
    first.write(List.of(put("a/é #1", TWO), delete("b"), delete("never there")));

    assertThat(term(curator).readAll()).isEqualTo(Map.of("a/é #1", TWO, "empty", ByteString.EMPTY));
  }

  @Test
  void aDeposedLeaderCannotWrite() throws IOException {
    MetadataStore deposed = term(curator);
    MetadataStore leader = term(curator);

    assertThatIOException()
        .isThrownBy(() -> deposed.write(List.of(put("a", ONE))))
        .withMessage("Another controller has taken over");
    assertThat(leader.readAll()).isEmpty();
  }

  @Test
  void aLeaderFromBeforeALossOfDataCannotWriteThoughItsVersionComesRound() throws Exception {
    MetadataStore former = term(curator);
    former.write(List.of(put("a", ONE)));
    curator.delete().deletingChildrenIfNeeded().forPath(cluster.rootPath());
    MetadataStore leader = term(curator);
    leader.write(List.of(put("a", ONE)));

    assertThatIOException().isThrownBy(() -> former.write(List.of(put("a", TWO))));
    assertThat(term(curator).readAll()).isEqualTo(Map.of("a", ONE));
  }

  /** It could see a finished subtask without its outputs, and delete them as abandoned. */
  @Test
  void aLeaderThatIsOvertakenAsItLoadsGetsNoCatalog() throws IOException {
    MetadataStore overtaken = ZooKeeperStore.beginTerm(curator, cluster);
    term(curator).write(List.of(put("a", ONE)));

    assertThatIOException()
        .isThrownBy(overtaken::readAll)
        .withMessage("Another controller has taken over");
  }

  @ParameterizedTest
  @EnumSource(Loss.class)
  void aWriteSurvivesACutConnection(Loss loss) throws IOException {
    try (FlakyProxy proxy = new FlakyProxy(zooKeeper.getPort());
        CuratorFramework flaky = new Cluster(proxy.address(), cluster.name()).connect()) {
      MetadataStore store = term(flaky);
      proxy.loseOnce(loss, "doomed");
      store.write(List.of(put("doomed", ONE)));
      store.write(List.of(put("next", TWO)));

      assertThat(proxy.hasStruck()).isTrue();
      assertThat(term(curator).readAll()).isEqualTo(Map.of("doomed", ONE, "next", TWO));
    }
  }

  @Test
  void aJournalledWriteOfManyMegabytesFitsTheDefaultLimit() throws IOException {
    List<Write> writes = new ArrayList<>();
    writes.add(put("large", copyFromUtf8("0123456".repeat(500_000))));
    for (int i = 0; i < 5_000; i++) {
      writes.add(put("small-" + i, copyFromUtf8((i + " ").repeat(100))));
    }
    new JournaledStore(term(curator)).write(writes);

    List<ByteString> read = new ArrayList<>(new JournaledStore(term(curator)).recover());
    read.sort(ByteString.unsignedLexicographicalComparator());
    List<ByteString> written =
        writes.stream()
            .map(Write::getValue)
            .sorted(ByteString.unsignedLexicographicalComparator())
            .toList();
    assertThat(read).isEqualTo(written);
  }

  @Test
  void aShardOfManyLargeValuesIsReadWhole() throws IOException {
    MetadataStore store = term(curator);
    Map<String, ByteString> written = new HashMap<>();
    for (int i = 0; written.size() < 70; i++) {
      String key = "key" + i;
      if (Math.floorMod(key.hashCode(), ZooKeeperStore.SHARDS) == 0) {
        ByteString value = copyFromUtf8(key.repeat(10_000));
        store.write(List.of(put(key, value)));
        written.put(key, value);
      }
    }

    assertThat(term(curator).readAll()).isEqualTo(written);
  }

  private MetadataStore term(CuratorFramework client) throws IOException {
    MetadataStore store = ZooKeeperStore.beginTerm(client, cluster);
    store.readAll();
    return store;
  }
}
