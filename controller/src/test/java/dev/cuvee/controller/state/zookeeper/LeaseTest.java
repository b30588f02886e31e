package dev.cuvee.controller.state.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import dev.cuvee.controller.TestZooKeeper;
import dev.cuvee.proto.client.Cluster;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.test.TestingServer;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;

class LeaseTest {
  private long nanos;

  @Test
  void itEndsBeforeTheSessionCouldAndOnlyThatSessionRenewsIt() throws Exception {
    Lease lease =
        new Lease(
            new Ticker() {
              @Override
              public long read() {
                return nanos;
              }
            });
    try (TestingServer server = TestZooKeeper.start();
        CuratorFramework curator = new Cluster(server.getConnectString(), "c").connect()) {
      curator.blockUntilConnected();
      ZooKeeper session = curator.getZookeeperClient().getZooKeeper();
      assertThat(lease.isHeld()).isFalse();
      lease.renew(session, "/c");
      assertThat(lease.isHeld()).isTrue();

      nanos += MILLISECONDS.toNanos(session.getSessionTimeout() - 1);
      assertThat(lease.isHeld()).isFalse();

      session.close();
      lease.renew(session, "/c");
      assertThat(lease.isHeld()).isFalse();
    }
  }
}
