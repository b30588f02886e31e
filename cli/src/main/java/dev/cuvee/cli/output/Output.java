package dev.cuvee.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.io.Writer;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --json} option and standard output, as a picocli mixin. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class Output {
  @Option(names = "--json", description = "Print JSON rather than text.")
  boolean json;

  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  /** Takes the text for people, which {@code --json} drops. */
  public PrintWriter text() {
    return json ? new PrintWriter(Writer.nullWriter()) : command.commandLine().getOut();
  }

  /** Prints the command's result, if {@code --json} asks for it. */
  public void json(JsonNode result) {
    if (json) {
      command.commandLine().getOut().println(result.toPrettyString());
    }
  }

  public ProgressBar progress(String label) {
    return new ProgressBar(
        !json && Ansi.AUTO.enabled()
            ? command.commandLine().getErr()
            : new PrintWriter(Writer.nullWriter()),
        label);
  }
}
