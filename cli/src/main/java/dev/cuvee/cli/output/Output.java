package dev.cuvee.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --json} option and standard output, as a picocli mixin. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class Output {
  @Option(names = "--json", order = 1, description = "Print JSON rather than text.")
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

  /** Goes to standard error, so that it stays out of piped rows. The JSON result has its own. */
  public void note(String sentence) {
    if (!json) {
      command.commandLine().getErr().println("Note: " + sentence);
    }
  }

  /** It is drawn only if {@code bin/cuvee} has found that standard error is a terminal. */
  public ProgressBar progress(String label) {
    boolean isShown = !json && Boolean.getBoolean("cuvee.terminal");
    return new ProgressBar(
        new PrintWriter(isShown ? System.err : OutputStream.nullOutputStream(), false, UTF_8),
        label);
  }
}
