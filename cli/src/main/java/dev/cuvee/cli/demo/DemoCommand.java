package dev.cuvee.cli.demo;

import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.server.DataFolder;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.io.PrintWriter;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code cuvee demo}. */
@Command(
    name = "demo",
    description = "Load, merge and roll up sample data in a throw-away cluster.",
    footer = {"%nExamples:", "  cuvee demo", "  cuvee demo --serve --port 9000"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class DemoCommand implements Callable<Integer> {
  @Option(
      names = "--serve",
      description = "Stay up until Ctrl-C, with merges left to try in the web console.")
  boolean serve;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The controller's, and so the console's. Default: a free one.")
  int port;

  @Spec CommandSpec command;

  @Override
  public Integer call() throws Exception {
    PrintWriter out = command.commandLine().getOut();
    try (Lifetime lifetime = new Lifetime()) {
      out.println("Starting ZooKeeper, a controller, a minion and a broker");
      Servers servers = new Servers(Map.of("controller.port", Integer.toString(port)), lifetime);
      String url = servers.startAll(DataFolder.temporary(lifetime)).controller();
      if (serve) {
        new Playground(url, out).start(lifetime);
        lifetime.runUntilStopped();
      } else {
        new Demo(new ControllerClient(url), out).run();
      }
    }
    return 0;
  }
}
