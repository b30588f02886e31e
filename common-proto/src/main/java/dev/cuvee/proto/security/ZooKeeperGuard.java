package dev.cuvee.proto.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException.NoAuthException;
import org.apache.zookeeper.KeeperException.NoNodeException;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.data.ACL;

/** Keeps a cluster's znodes from everyone who lacks its ZooKeeper password. */
public final class ZooKeeperGuard {
  private static final String USER = "cuvee";

  private ZooKeeperGuard() {}

  /** Makes the client log in, and reserve what it creates. */
  public static CuratorFrameworkFactory.Builder client(Security security) {
    CuratorFrameworkFactory.Builder builder = CuratorFrameworkFactory.builder();
    return security
        .zooKeeperPassword()
        .map(
            password ->
                builder
                    .authorization("digest", (USER + ":" + password).getBytes(UTF_8))
                    .aclProvider(new CreatorOnly()))
        .orElse(builder);
  }

  /**
   * Checks that the client is let in, and reserves the znodes that were made without a password.
   */
  public static void enter(CuratorFramework curator, String root, Security security)
      throws Exception {
    try {
      List<ACL> acl = curator.getACL().forPath(root);
      if (security.zooKeeperPassword().isPresent()
          && acl.stream().anyMatch(entry -> entry.getId().equals(Ids.ANYONE_ID_UNSAFE))) {
        reserve(curator, root);
      }
    } catch (NoNodeException newCluster) {
      // Its znodes are reserved as they are made.
    } catch (NoAuthException e) {
      throw new SecuritySettingException(
          "ZooKeeper refuses access to %s; give the %s that protects it"
              .formatted(root, Security.ZOOKEEPER_PASSWORD),
          e);
    }
  }

  /** A parent comes after its children, so the next start finishes a walk that was cut short. */
  private static void reserve(CuratorFramework curator, String path) throws Exception {
    try {
      for (String child : curator.getChildren().forPath(path)) {
        reserve(curator, ZKPaths.makePath(path, child));
      }
      curator.setACL().withACL(Ids.CREATOR_ALL_ACL).forPath(path);
    } catch (NoNodeException gone) {
      // Its session has ended.
    }
  }

  private static final class CreatorOnly implements ACLProvider {
    @Override
    public List<ACL> getDefaultAcl() {
      return Ids.CREATOR_ALL_ACL;
    }

    @Override
    public List<ACL> getAclForPath(String path) {
      return getDefaultAcl();
    }
  }
}
