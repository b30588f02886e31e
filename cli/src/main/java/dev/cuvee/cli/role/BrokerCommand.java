package dev.cuvee.cli.role;

import dev.cuvee.cli.server.DataFolder;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code cuvee broker}. */
@Command(
    name = "broker",
    aliases = "StartBroker",
    description = "Run a SQL broker.",
    footer = {"%nExample:", "  cuvee broker --zk zk1:2181 --port 8099"})
public final class BrokerCommand extends ServerCommand {
  @Mixin ClusterOptions cluster = new ClusterOptions();

  @Option(
      names = {"--host", "-brokerHost"},
      paramLabel = "HOST",
      description = "Where to listen. Default: 127.0.0.1.")
  @Nullable String host;

  @Option(
      names = {"--port", "-brokerPort"},
      paramLabel = "PORT",
      description = "Default: 8099.")
  @Nullable Integer port;

  @Option(
      names = {"--data-dir", "-dataDir"},
      paramLabel = "DIR",
      description = "For the segment cache. Default: a temporary folder.")
  @Nullable Path dataDir;

  @Override
  void applyFlags(Map<String, String> settings) {
    cluster.applyTo(settings);
    putIfGiven(settings, "broker.host", host);
    putIfGiven(settings, "broker.port", port);
  }

  @Override
  String start(Servers servers, Lifetime lifetime) throws Exception {
    Path folder = dataDir == null ? DataFolder.temporary(lifetime) : dataDir;
    return "Broker is ready at " + servers.startBroker(folder);
  }
}
