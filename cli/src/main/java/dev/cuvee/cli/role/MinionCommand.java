package dev.cuvee.cli.role;

import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code cuvee minion}. */
@Command(
    name = "minion",
    aliases = "StartMinion",
    description = "Run a minion.",
    footer = {"%nExample:", "  cuvee minion --zk zk1:2181 --set minion.slots=4"})
public final class MinionCommand extends ServerCommand {
  @Mixin ClusterOptions cluster = new ClusterOptions();

  @Option(
      names = {"--host", "-minionHost"},
      paramLabel = "HOST",
      description = "Where to listen. Default: 127.0.0.1.")
  @Nullable String host;

  @Option(
      names = {"--port", "-minionPort"},
      paramLabel = "PORT",
      description = "For /health and /metrics. Default: 9514, or a free one if that is taken.")
  @Nullable Integer port;

  @Option(
      names = {"--data-dir", "-dataDir"},
      paramLabel = "DIR",
      description = "For scratch files. Default: the system's temporary folder.")
  @Nullable Path dataDir;

  @Override
  void applyFlags(Map<String, String> settings) {
    cluster.applyTo(settings);
    putIfGiven(settings, "minion.host", host);
    putIfGiven(settings, "minion.port", port);
    putIfGiven(settings, "dataDir", dataDir);
  }

  @Override
  String start(Servers servers, Lifetime lifetime) throws Exception {
    return "Minion is ready at " + servers.startMinion();
  }
}
