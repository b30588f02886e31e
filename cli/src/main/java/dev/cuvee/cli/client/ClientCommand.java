package dev.cuvee.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.output.Output;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** A command that calls a controller, and prints text or, with {@code --json}, its result. */
public abstract class ClientCommand implements Callable<Integer> {
  @Mixin private final ControllerOption controller = new ControllerOption();
  @Mixin protected final Output output = new Output();
  private @Nullable ControllerClient rest;

  /** Does the work, writes the text for people to {@code out}, and returns the JSON result. */
  protected abstract JsonNode run(PrintWriter out) throws IOException, InterruptedException;

  /** For a command whose result may show a failure. */
  protected int exitCode(JsonNode result) {
    return 0;
  }

  /** Made on first use, so that a dry run needs no valid address or credentials. */
  protected final ControllerClient rest() {
    if (rest == null) {
      rest = controller.client();
    }
    return rest;
  }

  @Override
  public final Integer call() throws IOException, InterruptedException {
    JsonNode result = run(output.text());
    output.json(result);
    return exitCode(result);
  }
}
