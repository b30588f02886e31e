package dev.cuvee.proto.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.format.InvalidInputException;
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

  /** A client that logs in with the password, and creates znodes that only it can access. */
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

  /** Checks that the client has access, and restricts znodes that were made without a password. */
  public static void checkAccess(CuratorFramework curator, String root, Security security)
      throws Exception {
    try {
      List<ACL> acl = curator.getACL().forPath(root);
      if (security.zooKeeperPassword().isPresent()
          && acl.stream().anyMatch(entry -> entry.getId().equals(Ids.ANYONE_ID_UNSAFE))) {
        restrict(curator, root);
      }
    } catch (NoNodeException newCluster) {
      // A new cluster's znodes are restricted as they are made.
    } catch (NoAuthException e) {
      throw new InvalidInputException(
          "ZooKeeper refuses access to %s; give the %s that protects it"
              .formatted(root, Security.ZOOKEEPER_PASSWORD),
          e);
    }
  }

  /** Children go first, so the root stays open after an interruption and the next start resumes. */
  private static void restrict(CuratorFramework curator, String path) throws Exception {
    try {
      for (String child : curator.getChildren().forPath(path)) {
        restrict(curator, ZKPaths.makePath(path, child));
      }
      curator.setACL().withACL(Ids.CREATOR_ALL_ACL).forPath(path);
    } catch (NoNodeException gone) {
      // It was an ephemeral znode, whose session has ended.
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
