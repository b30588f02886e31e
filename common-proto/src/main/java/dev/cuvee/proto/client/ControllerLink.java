package dev.cuvee.proto.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cuvee.proto.Address;
import dev.cuvee.proto.TablesGrpc;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.apache.commons.io.function.Uncheck;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.cache.ChildData;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.cache.CuratorCacheListener;
import org.apache.curator.framework.recipes.nodes.PersistentNode;
import org.apache.curator.utils.CloseableUtils;
import org.apache.zookeeper.CreateMode;
import org.jspecify.annotations.Nullable;

/**
 * A minion's or broker's connection to the leading controller, which it finds through ZooKeeper.
 * Ask for a new stub for each call, so that the call goes to the current leader. While no leader is
 * known, asking waits briefly and then throws UNAVAILABLE.
 */
public final class ControllerLink implements AutoCloseable {
  private static final int LEADER_WAIT_SECONDS = 5;
  private static final int CALL_DEADLINE_SECONDS = 60;

  /** Segment bytes have a connection of their own, so that they cannot hold up a heartbeat. */
  private record Channels(ManagedChannel control, ManagedChannel bulk, boolean direct) {}

  private final Cluster cluster;
  private final CuratorFramework curator;
  private final CuratorCache leaderNode;
  private final CountDownLatch leaderKnown = new CountDownLatch(1);
  private final List<Runnable> leaderListeners = new CopyOnWriteArrayList<>();
  private final List<PersistentNode> announcements = new CopyOnWriteArrayList<>();
  private volatile @Nullable Channels channels;
  private boolean closed;

  private ControllerLink(Cluster cluster) {
    this.cluster = cluster;
    curator = cluster.connect();
    leaderNode =
        CuratorCache.build(curator, cluster.leaderPath(), CuratorCache.Options.SINGLE_NODE_CACHE);
  }

  /** Returns at once; ZooKeeper and the controller may start later. */
  public static ControllerLink open(Cluster cluster) {
    ControllerLink link = new ControllerLink(cluster);
    link.leaderNode
        .listenable()
        .addListener(
            CuratorCacheListener.builder()
                .forCreatesAndChanges((before, node) -> link.follow(node))
                .build());
    link.leaderNode.start();
    return link;
  }

  /** Table names and snapshots. */
  public TablesGrpc.TablesBlockingStub catalog() {
    return TablesGrpc.newBlockingStub(control()).withDeadlineAfter(CALL_DEADLINE_SECONDS, SECONDS);
  }

  public SegmentTransfer segments() {
    Channels current = current();
    return new SegmentTransfer(current.bulk(), current.direct());
  }

  /** The channel for everything but segment bytes. */
  public Channel control() {
    return current().control();
  }

  /** The listener runs each time a controller starts to lead, and must not block. */
  public void onNewLeader(Runnable listener) {
    leaderListeners.add(listener);
  }

  /** Lists this process as a broker for as long as the link is open. */
  public void announceBroker(String host, int httpPort) {
    byte[] address = Address.newBuilder().setHost(host).setHttpPort(httpPort).build().toByteArray();
    PersistentNode node =
        new PersistentNode(
            curator,
            CreateMode.EPHEMERAL_SEQUENTIAL,
            true,
            cluster.brokersPath() + "/broker-",
            address);
    announcements.add(node);
    node.start();
  }

  /** Whether {@link #announceBroker} has reached ZooKeeper. */
  public boolean isAnnounced() {
    return announcements.stream().anyMatch(node -> node.getActualPath() != null);
  }

  @Override
  public void close() {
    announcements.forEach(CloseableUtils::closeQuietly);
    leaderNode.close();
    curator.close();
    synchronized (this) {
      closed = true;
      shutDown(channels);
    }
  }

  private Channels current() {
    try {
      Channels current = leaderKnown.await(LEADER_WAIT_SECONDS, SECONDS) ? channels : null;
      if (current != null) {
        return current;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw Status.UNAVAILABLE
        .withDescription(
            "No controller leads cluster '%s' in ZooKeeper at %s"
                .formatted(cluster.name(), cluster.zkAddress()))
        .asRuntimeException();
  }

  /** Opens new channels even for the same address, since the old ones may be in a long back-off. */
  private synchronized void follow(ChildData node) {
    if (closed) {
      return;
    }
    Address leader = parseAddress(node.getData());
    Channels previous = channels;
    channels = new Channels(connect(leader), connect(leader), leader.getDirectTransfers());
    leaderKnown.countDown();
    shutDown(previous);
    leaderListeners.forEach(Runnable::run);
  }

  /** Reads the address in a leader's or broker's znode. */
  public static Address parseAddress(byte[] znodeData) {
    return Uncheck.get(() -> Address.parseFrom(znodeData));
  }

  private ManagedChannel connect(Address address) {
    ManagedChannel channel =
        Sockets.client(address.getHost(), address.getGrpcPort(), cluster.security()).build();
    channel.getState(/* requestConnection= */ true);
    return channel;
  }

  private static void shutDown(@Nullable Channels channels) {
    if (channels != null) {
      channels.control().shutdownNow();
      channels.bulk().shutdownNow();
    }
  }
}
