package dev.cuvee.controller.state.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.Clicks;
import dev.cuvee.controller.TestZooKeeper;
import dev.cuvee.controller.state.zookeeper.StoreReading;
import dev.cuvee.controller.state.zookeeper.ZooKeeperStore;
import dev.cuvee.proto.Address;
import dev.cuvee.proto.client.Cluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HeadStartTest {
  private static TestingServer zooKeeper;

  private final Cluster cluster = new Cluster(zooKeeper.getConnectString(), "" + UUID.randomUUID());
  private final CuratorFramework curator = cluster.connect();
  private final AtomicInteger readings = new AtomicInteger();
  private final HeadStart headStart =
      new HeadStart(
          () -> {
            readings.incrementAndGet();
            return StoreReading.of(curator, cluster);
          });
  private final Catalog leader = closedCatalog();
  private final Catalog successor = closedCatalog();

  @BeforeAll
  static void startZooKeeper() throws Exception {
    zooKeeper = TestZooKeeper.start();
  }

  @AfterAll
  static void stopZooKeeper() throws IOException {
    zooKeeper.close();
  }

  @BeforeEach
  void lead() throws IOException {
    leader.open(ZooKeeperStore.beginTerm(curator, cluster), () -> {});
    putTable(leader, 1);
  }

  @AfterEach
  void disconnect() {
    headStart.close();
    curator.close();
  }

  @Test
  void theSuccessorOfADeadLeaderWritesOnFromWhatItLoadedAhead() throws IOException {
    headStart.probe(deadAddress());
    headStart.probe(deadAddress());

    assertThat(takeOver()).isTrue();
    assertThat(readings).hasValue(1);
    putTable(successor, 2);
    assertThat(takeOver()).isFalse();
    assertThat(successor.table(Clicks.TABLE).config().json()).isEqualTo(Clicks.config(2).json());
  }

  @Test
  void aWriteOfALeaderThatOnlySeemedDeadIsNotLost() throws IOException {
    headStart.probe(deadAddress());
    putTable(leader, 2);

    assertThat(takeOver()).isFalse();
    assertThat(successor.table(Clicks.TABLE).config().json()).isEqualTo(Clicks.config(2).json());
  }

  @Test
  void whatWasLoadedBeforeALossOfDataIsDroppedThoughItsVersionComesRound() throws Exception {
    headStart.probe(deadAddress());
    curator.delete().deletingChildrenIfNeeded().forPath(cluster.rootPath());
    leader.open(ZooKeeperStore.beginTerm(curator, cluster), () -> {});
    putTable(leader, 2);

    assertThat(takeOver()).isFalse();
  }

  @Test
  void nothingIsLoadedWhileTheLeaderAnswers() throws IOException {
    try (ServerSocket listening = listen()) {
      headStart.probe(addressOf(listening));
    }

    assertThat(readings).hasValue(0);
  }

  /** Returns whether the head start was used. */
  private boolean takeOver() throws IOException {
    ZooKeeperStore term = ZooKeeperStore.beginTerm(curator, cluster);
    Optional<CatalogState> loaded = headStart.takeFor(term);
    successor.open(term, () -> {}, loaded);
    return loaded.isPresent();
  }

  private static Catalog closedCatalog() {
    return new Catalog(InstantSource.system(), (type, table, changedFromMs, now) -> Map.of());
  }

  private static void putTable(Catalog catalog, int variant) {
    catalog.update(tx -> new DefinitionWriter(tx).putTable(Clicks.config(variant)));
  }

  private static Address deadAddress() throws IOException {
    try (ServerSocket socket = listen()) {
      return addressOf(socket);
    }
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  private static Address addressOf(ServerSocket socket) {
    return Address.newBuilder()
        .setHost(socket.getInetAddress().getHostAddress())
        .setHttpPort(socket.getLocalPort())
        .build();
  }
}
