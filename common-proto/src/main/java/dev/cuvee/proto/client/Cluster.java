package dev.cuvee.proto.client;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import dev.cuvee.proto.security.Security;
import dev.cuvee.proto.security.ZooKeeperGuard;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.state.ConnectionState;
import org.apache.curator.retry.ExponentialBackoffRetry;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.PathUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A cluster's place in ZooKeeper, and the znodes by which its processes find each other. */
public record Cluster(String zkAddress, String name, Security security) {
  public static final String DEFAULT_NAME = "cuvee";

  /** The largest reply that a client takes. ZooKeeper's own limit of 1 MB is on requests. */
  public static final int MAX_REPLY_BYTES = 64 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);
  private static final int SESSION_TIMEOUT_MS = 6_000;

  public Cluster {
    if (name.isBlank() || name.contains("/")) {
      throw new InvalidInputException(
          "The cluster name '%s' must be a word without '/'".formatted(name));
    }
    PathUtils.validatePath("/" + name);
  }

  /** A cluster without credentials or TLS. */
  public Cluster(String zkAddress, String name) {
    this(zkAddress, name, Security.NONE);
  }

  /** Every role reads the controller's keys, so that one config file serves them all. */
  public static Cluster from(Map<String, String> properties) {
    Settings settings = new Settings(properties);
    return new Cluster(
        settings.get("controller.zk.str").orElse("127.0.0.1:2181"),
        settings.get("controller.helix.cluster.name").orElse(DEFAULT_NAME),
        Security.from(properties));
  }

  /** Starts a client, which connects in the background and reconnects by itself. */
  public CuratorFramework connect() {
    ZKClientConfig client = new ZKClientConfig();
    client.setProperty(ZKClientConfig.JUTE_MAXBUFFER, Integer.toString(MAX_REPLY_BYTES));
    CuratorFramework curator =
        ZooKeeperGuard.client(security)
            .connectString(zkAddress)
            .zkClientConfig(client)
            .sessionTimeoutMs(SESSION_TIMEOUT_MS)
            .connectionTimeoutMs(SESSION_TIMEOUT_MS)
            .retryPolicy(new ExponentialBackoffRetry(50, 3))
            .defaultData(new byte[0])
            // The addresses that ZooKeeper servers use among themselves may be unreachable here.
            .ensembleTracker(false)
            .build();
    curator.getConnectionStateListenable().addListener((unused, state) -> log(state));
    curator.start();
    return curator;
  }

  private void log(ConnectionState state) {
    if (state == ConnectionState.SUSPENDED) {
      LOG.warn("Lost contact with ZooKeeper at {}, and will keep trying", zkAddress);
    } else {
      LOG.info("The connection to ZooKeeper is {}", state);
    }
  }

  /** The parent of all the cluster's znodes. */
  public String rootPath() {
    return "/" + name;
  }

  /** Holds the address of the controller that last became ready to lead. */
  public String leaderPath() {
    return rootPath() + "/leader";
  }

  /** Has one child for each running broker, which holds its address. */
  public String brokersPath() {
    return rootPath() + "/brokers";
  }
}
