package dev.cuvee.controller.state.zookeeper;

import dev.cuvee.proto.Address;
import dev.cuvee.proto.client.Cluster;
import dev.cuvee.proto.client.ControllerLink;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException.NoNodeException;
import org.apache.zookeeper.data.Stat;

/** The brokers that have announced themselves in ZooKeeper. */
public record Brokers(CuratorFramework curator, Cluster cluster) {

  /** The newest first: a killed broker stays listed until its session ends. */
  public List<Address> addresses() throws Exception {
    NavigableMap<Long, Address> byAge = new TreeMap<>(Comparator.reverseOrder());
    for (String child : children()) {
      try {
        Stat stat = new Stat();
        byte[] data =
            curator.getData().storingStatIn(stat).forPath(cluster.brokersPath() + "/" + child);
        byAge.put(stat.getCzxid(), ControllerLink.parseAddress(data));
      } catch (NoNodeException left) {
        // It stopped after the listing.
      }
    }
    return byAge.values().stream().distinct().toList();
  }

  private List<String> children() throws Exception {
    try {
      return curator.getChildren().forPath(cluster.brokersPath());
    } catch (NoNodeException noneYet) {
      return List.of();
    }
  }
}
