package dev.cuvee.controller.state.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.proto.Address;
import dev.cuvee.proto.client.Cluster;
import dev.cuvee.proto.client.ControllerLink;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.cache.ChildData;
import org.apache.curator.framework.recipes.cache.CuratorCache;

/**
 * The controllers that take part in the leader election, as last heard from ZooKeeper. Reads never
 * block.
 */
public final class Candidates implements AutoCloseable {
  private final CuratorFramework curator;
  private final Cluster cluster;
  private final CuratorCache election;
  private final CuratorCache announcement;

  public Candidates(CuratorFramework curator, Cluster cluster) {
    this.curator = curator;
    this.cluster = cluster;
    election = CuratorCache.build(curator, electionPath(cluster));
    announcement =
        CuratorCache.build(curator, cluster.leaderPath(), CuratorCache.Options.SINGLE_NODE_CACHE);
  }

  public void start() {
    election.start();
    announcement.start();
  }

  /** Their hosts and HTTP ports, in the order in which they would lead. */
  public List<Address> addresses() {
    return election.stream()
        .filter(node -> !node.getPath().equals(electionPath(cluster)))
        .sorted(Comparator.comparingLong(node -> node.getStat().getCzxid()))
        .map(Candidates::addressIn)
        .toList();
  }

  /**
   * The winner, once it has loaded the catalog. The leader znode stays after its controller dies,
   * so it counts only if it names the first candidate.
   */
  public Optional<Address> leader() {
    return announcement
        .get(cluster.leaderPath())
        .filter(node -> curator.getZookeeperClient().isConnected())
        .map(node -> ControllerLink.parseAddress(node.getData()))
        .filter(
            leader ->
                addresses().stream().limit(1).map(Candidates::id).anyMatch(id(leader)::equals));
  }

  @Override
  public void close() {
    election.close();
    announcement.close();
  }

  static String electionPath(Cluster cluster) {
    return cluster.rootPath() + "/election";
  }

  static String id(Address address) {
    return address.getHost() + ":" + address.getHttpPort();
  }

  private static Address addressIn(ChildData candidate) {
    String id = new String(candidate.getData(), UTF_8);
    int colon = id.lastIndexOf(':');
    return Address.newBuilder()
        .setHost(id.substring(0, colon))
        .setHttpPort(Integer.parseInt(id.substring(colon + 1)))
        .build();
  }
}
