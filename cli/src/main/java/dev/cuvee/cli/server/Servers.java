package dev.cuvee.cli.server;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.cuvee.broker.Broker;
import dev.cuvee.broker.BrokerConfig;
import dev.cuvee.controller.Controller;
import dev.cuvee.controller.ControllerConfig;
import dev.cuvee.controller.api.rest.RestServer;
import dev.cuvee.controller.api.rest.StatusRoutes;
import dev.cuvee.controller.state.deepstore.S3Settings;
import dev.cuvee.format.MemoryBudget;
import dev.cuvee.format.text.Settings;
import dev.cuvee.minion.Minion;
import dev.cuvee.minion.MinionConfig;
import dev.cuvee.proto.client.Cluster;
import dev.cuvee.proto.security.Security;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts roles from settings. Each method returns an address, once its role can serve there. */
public final class Servers {
  private static final Logger LOG = LoggerFactory.getLogger(Servers.class);
  private static final String LOOPBACK = "127.0.0.1";
  private static final String ZOOKEEPER_METRICS_PORT = "zookeeper.metrics.port";
  private static final int CONTROLLER_PORT = 9000;
  private static final int ZOOKEEPER_PORT = 2181;
  private static final int BROKER_PORT = 8099;
  private static final int MINION_PORT = 9514;
  private static final long READY_POLL_MS = 10;
  private static final Duration WARN_AFTER = Duration.ofSeconds(15);

  /** With the rest of a stop, this stays under the 10 s after which Docker kills a process. */
  private static final Duration DRAIN_LIMIT = Duration.ofSeconds(5);

  /** Where the parts of a whole cluster listen. */
  public record Addresses(String zooKeeper, String controller, String broker) {}

  private final Map<String, String> properties;
  private final Settings settings;
  private final Lifetime lifetime;
  private final Security security;

  public Servers(Map<String, String> properties, Lifetime lifetime) {
    ServerKeys.check(properties.keySet());
    this.properties = new HashMap<>(properties);
    this.settings = new Settings(this.properties);
    this.lifetime = lifetime;
    security = Security.from(properties);
  }

  /** Starts a whole cluster, with all its data in one folder. */
  public Addresses startAll(Path dataFolder) throws Exception {
    Path folder = DataFolder.claim(dataFolder, lifetime);
    boolean usualPorts = settings.port("controller.port", CONTROLLER_PORT) == CONTROLLER_PORT;
    preferPort("zookeeper", usualPorts ? ZOOKEEPER_PORT : 0);
    if (!properties.containsKey("pinot.broker.client.queryPort")) {
      preferPort("broker", usualPorts ? BROKER_PORT : 0);
    }
    properties.putIfAbsent("controller.data.dir", folder.resolve("segments").toString());
    if (S3Settings.isS3(properties.getOrDefault("controller.data.dir", ""))) {
      properties.putIfAbsent("controller.local.temp.dir", folder.toString());
    }
    properties.putIfAbsent("dataDir", folder.resolve("minion").toString());
    properties.putIfAbsent("pinot.minion.instance.id", "Minion_embedded");
    // The last quarter lets uploads and previews go on beside long merges.
    properties.putIfAbsent(
        "minion.memory.mb", Long.toString((MemoryBudget.PROCESS.totalBytes() / 4 * 3) >> 20));
    properties.put("controller.standalone", "true");
    properties.keySet().removeAll(List.of("zookeeper.ensemble", "zookeeper.id"));

    PrometheusMeterRegistry meters = ProcessMeters.create(lifetime);
    ZooKeeperServer server = zooKeeper(folder.resolve("zookeeper"));
    new ZooKeeperMeters(server).bindTo(meters);
    String zooKeeper = server.address();
    properties.put("controller.zk.str", zooKeeper);
    // The controller listens first, and must not report the cluster as healthy before SQL works.
    AtomicReference<BooleanSupplier> othersReady = new AtomicReference<>(() -> false);
    Controller controller =
        controller(meters, () -> requireNonNull(othersReady.get()).getAsBoolean());
    Minion minion = minion(meters);
    Broker broker = broker(folder, meters);
    othersReady.set(() -> minion.isReady() && broker.isReady());
    awaitReady(() -> controller.isReady() && minion.isReady() && broker.isReady());
    return new Addresses(
        zooKeeper, url("controller", controller.port()), url("broker", broker.port()));
  }

  public String startZooKeeper(Path dataFolder) throws Exception {
    if (!properties.containsKey(ZOOKEEPER_METRICS_PORT)) {
      return zooKeeper(dataFolder).address();
    }
    String host = host("zookeeper");
    int port = settings.port(ZOOKEEPER_METRICS_PORT, 0);
    Ports.requireFree(host, port, "ZooKeeper's /metrics");
    ZooKeeperServer server = zooKeeper(dataFolder);
    PrometheusMeterRegistry meters = ProcessMeters.create(lifetime);
    ZooKeeperMeters figures = new ZooKeeperMeters(server);
    figures.bindTo(meters);
    RestServer status = serveStatus(host, port, figures::isServing, meters);
    return server.address() + ", with /metrics at " + url("zookeeper", status.port());
  }

  public String startController() throws IOException, InterruptedException {
    Controller controller = controller(ProcessMeters.create(lifetime), () -> true);
    awaitReady(controller::isReady);
    return url("controller", controller.port());
  }

  public String startMinion() throws IOException, InterruptedException {
    preferPort("minion", MINION_PORT);
    int port = settings.port("minion.port", MINION_PORT);
    Ports.requireFree(host("minion"), port, "The minion");
    PrometheusMeterRegistry meters = ProcessMeters.create(lifetime);
    Minion minion = minion(meters);
    RestServer status = serveStatus(host("minion"), port, minion::isReady, meters);
    awaitReady(minion::isReady);
    // Not under startAll, whose idle process is meant to stay small.
    minion.warmUpWhenIdle();
    return url("minion", status.port());
  }

  public String startBroker(Path dataFolder) throws IOException, InterruptedException {
    Broker broker = broker(DataFolder.claim(dataFolder, lifetime), ProcessMeters.create(lifetime));
    awaitReady(broker::isReady);
    return url("broker", broker.port());
  }

  private RestServer serveStatus(
      String host, int port, BooleanSupplier canServe, PrometheusMeterRegistry meters)
      throws IOException {
    RestServer status = new RestServer(List.of(new StatusRoutes(canServe, meters)), security);
    lifetime.add(status).start(host, port);
    return status;
  }

  private ZooKeeperServer zooKeeper(Path dataFolder) throws Exception {
    Path folder = DataFolder.claim(dataFolder, lifetime);
    int port = settings.port("zookeeper.port", ZOOKEEPER_PORT);
    return lifetime.add(
        ZooKeeperServer.start(folder, host("zookeeper"), port, Ensemble.from(properties)));
  }

  private Controller controller(PrometheusMeterRegistry meters, BooleanSupplier othersReady)
      throws IOException {
    ControllerConfig config = ControllerConfig.from(properties);
    Ports.requireFree(host("controller"), config.port(), "The controller");
    return lifetime.add(Controller.start(config, meters, othersReady));
  }

  private Minion minion(PrometheusMeterRegistry meters) throws IOException {
    MinionConfig config = MinionConfig.from(properties);
    Minion minion = lifetime.add(Minion.start(config, meters));
    AutoCloseable drain = () -> minion.drain(DRAIN_LIMIT);
    lifetime.add(drain);
    return minion;
  }

  private Broker broker(Path folder, PrometheusMeterRegistry meters) throws IOException {
    BrokerConfig config = BrokerConfig.from(properties);
    Ports.requireFree(host("broker"), config.port(), "The broker");
    return lifetime.add(Broker.start(Cluster.from(properties), config, folder, meters));
  }

  private void awaitReady(BooleanSupplier isReady) throws InterruptedException {
    Stopwatch waiting = Stopwatch.createStarted();
    while (!isReady.getAsBoolean()) {
      if (waiting.isRunning() && waiting.elapsed().compareTo(WARN_AFTER) > 0) {
        waiting.stop();
        Cluster cluster = Cluster.from(properties);
        LOG.warn(
            "Still waiting for ZooKeeper at {}, or for a controller to take the lead of cluster {}"
                + " (are the security settings the same for every role?)",
            cluster.zkAddress(),
            cluster.name());
      }
      Thread.sleep(READY_POLL_MS);
    }
  }

  /** Unless the user chose a port, the role takes this one or, if that is taken, a free one. */
  private void preferPort(String role, int port) {
    properties.computeIfAbsent(
        role + ".port", key -> Integer.toString(Ports.usualOrFree(host(role), port)));
  }

  /**
   * Every socket gets its host from here, so none listens beyond loopback without the security
   * check.
   */
  private String host(String role) {
    String host = settings.get(role + ".host").orElse(LOOPBACK);
    if (role.equals("zookeeper")) {
      security.checkZooKeeperListening(host);
    } else {
      security.checkListening(role, host);
    }
    return host;
  }

  private String url(String role, int port) {
    return security.url(host(role), port);
  }
}
