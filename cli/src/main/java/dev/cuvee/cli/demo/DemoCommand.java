package dev.cuvee.cli.demo;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code cuvee demo}. */
@Command(
    name = "demo",
    description = "Load, merge and roll up sample data in a throw-away cluster.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class DemoCommand implements Callable<Integer> {
  @Spec CommandSpec command;

  @Override
  public Integer call() throws Exception {
    Demo.run(command.commandLine().getOut());
    return 0;
  }
}
