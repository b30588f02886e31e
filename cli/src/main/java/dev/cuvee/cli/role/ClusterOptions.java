package dev.cuvee.cli.role;

import static dev.cuvee.cli.role.ServerCommand.putIfGiven;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The cluster that a role joins. */
final class ClusterOptions {
  @Option(
      names = {"--zk", "-zkAddress"},
      paramLabel = "HOST:PORT",
      description = "ZooKeeper; commas separate several servers. Default: 127.0.0.1:2181.")
  @Nullable String zkAddress;

  @Option(
      names = {"--cluster", "-clusterName"},
      paramLabel = "NAME",
      description = "Default: cuvee.")
  @Nullable String name;

  void applyTo(Map<String, String> settings) {
    putIfGiven(settings, "controller.zk.str", zkAddress);
    putIfGiven(settings, "controller.helix.cluster.name", name);
  }
}
