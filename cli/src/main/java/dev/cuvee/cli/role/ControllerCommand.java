package dev.cuvee.cli.role;

import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code cuvee controller}. */
@Command(
    name = "controller",
    aliases = "StartController",
    description = "Run a controller.",
    footer = {
      "%nExample:",
      "  cuvee controller --zk zk1:2181,zk2:2181,zk3:2181 --data-dir s3://lake/cuvee"
    })
public final class ControllerCommand extends ServerCommand {
  @Mixin ClusterOptions cluster = new ClusterOptions();

  @Option(
      names = {"--host", "-controllerHost"},
      paramLabel = "HOST",
      description = "Where to listen. Default: 127.0.0.1.")
  @Nullable String host;

  @Option(
      names = {"--port", "-controllerPort"},
      paramLabel = "PORT",
      description = "Default: 9000.")
  @Nullable Integer port;

  @Option(
      names = {"--data-dir", "-dataDir"},
      paramLabel = "DIR",
      description = "The deep store: a folder or s3://bucket/prefix. Default: cuvee-data/segments.")
  @Nullable String dataDir;

  @Override
  void applyFlags(Map<String, String> settings) {
    cluster.applyTo(settings);
    putIfGiven(settings, "controller.host", host);
    putIfGiven(settings, "controller.port", port);
    putIfGiven(settings, "controller.data.dir", dataDir);
    settings.putIfAbsent("controller.data.dir", "cuvee-data/segments");
  }

  @Override
  String start(Servers servers, Lifetime lifetime) throws Exception {
    return "Controller is ready at " + servers.startController();
  }
}
