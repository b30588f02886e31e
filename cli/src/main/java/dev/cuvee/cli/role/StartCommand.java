package dev.cuvee.cli.role;

import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code cuvee start}. */
@Command(
    name = "start",
    description = "Run ZooKeeper, a controller, a minion and a broker in one process.",
    footer = {
      "%nExamples:",
      "  cuvee start",
      "  cuvee start --port 9100 --data-dir /var/lib/cuvee --config cuvee.properties"
    })
public final class StartCommand extends ServerCommand {
  @Option(
      names = "--port",
      paramLabel = "PORT",
      description =
          "The controller's. Default: 9000. With another, the other roles take free ports.")
  @Nullable Integer port;

  @Option(names = "--data-dir", paramLabel = "DIR", description = "Default: cuvee-data.")
  Path dataDir = Path.of("cuvee-data");

  @Override
  void applyFlags(Map<String, String> settings) {

    putIfGiven(settings, "controller.port", port);
  }

  @Override
  String start(Servers servers, Lifetime lifetime) throws Exception {
    Servers.Addresses at = servers.startAll(dataDir);
    return """
        ZooKeeper is at %s, the broker at %s, and the data in %s
        The console is at %4$s/
        Cluster is ready at %4$s"""
        .formatted(at.zooKeeper(), at.broker(), dataDir.toAbsolutePath(), at.controller());
  }
}
