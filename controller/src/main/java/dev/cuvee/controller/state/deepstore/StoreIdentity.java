package dev.cuvee.controller.state.deepstore;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.client.Cluster;
import java.io.IOException;
import java.util.UUID;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException.NodeExistsException;

/**
 * Ties a cluster to its deep store, by a random id that both hold. The first controller writes the
 * id to its store before it writes it to ZooKeeper. So if two controllers race, the winning id is
 * already in a store.
 */
public final class StoreIdentity {
  private StoreIdentity() {}

  /** Throws an {@link InvalidInputException} unless this is the cluster's deep store. */
  public static void check(CuratorFramework curator, Cluster cluster, DeepStore store)
      throws IOException {
    String id;
    try {
      id = agreedId(curator, cluster.rootPath() + "/store", store);
    } catch (IOException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException(
          "Could not read the deep store's id in ZooKeeper: " + e.getMessage(), e);
    }
    if (!store.hasMark(id)) {
      throw new InvalidInputException(
          ("controller.data.dir is not the deep store of cluster '%s': it lacks the file %s. All"
                  + " controllers must share one deep store; check the path, and that it is"
                  + " mounted")
              .formatted(cluster.name(), FileNames.mark(id)));
    }
  }

  private static String agreedId(CuratorFramework curator, String path, DeepStore store)
      throws Exception {
    if (curator.checkExists().forPath(path) == null) {
      String offer = UUID.randomUUID().toString();
      store.mark(offer);
      try {
        curator.create().creatingParentsIfNeeded().forPath(path, offer.getBytes(UTF_8));
      } catch (NodeExistsException overtaken) {
        // Another controller's id counts.
      }
    }
    return new String(curator.getData().forPath(path), UTF_8);
  }
}
