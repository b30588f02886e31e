package dev.cuvee.cli.role;

import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code cuvee zookeeper}. */
@Command(
    name = "zookeeper",
    aliases = "StartZookeeper",
    description = "Run a ZooKeeper server.",
    footer = {
      "%nExamples:",
      "  cuvee zookeeper",
      "  cuvee zookeeper --host zk1 --ensemble zk1,zk2,zk3 --id 1"
    })
public final class ZooKeeperCommand extends ServerCommand {
  @Option(
      names = "--host",
      paramLabel = "HOST",
      description = "Where to listen. Default: 127.0.0.1.")
  @Nullable String host;

  @Option(
      names = {"--port", "-zkPort"},
      paramLabel = "PORT",
      description = "Default: 2181.")
  @Nullable Integer port;

  @Option(
      names = {"--data-dir", "-dataDir"},
      paramLabel = "DIR",
      description = "Default: cuvee-data/zookeeper.")
  Path dataDir = Path.of("cuvee-data", "zookeeper");

  @Option(
      names = "--ensemble",
      paramLabel = "HOST,...",
      description = "All the servers of a replicated ZooKeeper, in the same order on each.")
  @Nullable String ensemble;

  @Option(names = "--id", paramLabel = "N", description = "This one's position there, from 1.")
  @Nullable Integer id;

  @Option(
      names = "--metrics-port",
      paramLabel = "PORT",
      description = "For /health and /metrics. Default: none.")
  @Nullable Integer metricsPort;

  @Override
  void applyFlags(Map<String, String> settings) {
    putIfGiven(settings, "zookeeper.metrics.port", metricsPort);
    putIfGiven(settings, "zookeeper.ensemble", ensemble);
    putIfGiven(settings, "zookeeper.id", id);
    putIfGiven(settings, "zookeeper.host", host);
    putIfGiven(settings, "zookeeper.port", port);
  }

  @Override
  String start(Servers servers, Lifetime lifetime) throws Exception {
    return "ZooKeeper is ready at " + servers.startZooKeeper(dataDir);
  }
}
