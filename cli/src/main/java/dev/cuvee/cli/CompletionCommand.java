package dev.cuvee.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code cuvee completion}. */
@Command(
    name = "completion",
    description = "Print a script that makes Tab complete commands and options in bash and zsh.",
    footer = {
      "%nExample, with 'source ~/.cuvee-completion' in ~/.bashrc or ~/.zshrc:",
      "  cuvee completion > ~/.cuvee-completion"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CompletionCommand implements Runnable {
  @Spec CommandSpec command;

  @Override
  public void run() {
    command.commandLine().getOut().print(AutoComplete.bash("cuvee", Cuvee.commandLine()));
  }
}
