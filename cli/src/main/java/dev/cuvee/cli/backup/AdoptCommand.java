package dev.cuvee.cli.backup;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerOption;
import dev.cuvee.cli.output.Output;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code cuvee adopt}. */
@Command(
    name = "adopt",
    description =
        "Go on in a deep store that another catalog wrote, without restoring it. Retention then empties that catalog's trash.",
    sortOptions = false,
    footer = {"%nExample:", "  cuvee adopt"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class AdoptCommand implements Callable<Integer> {
  @Mixin ControllerOption controller;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    JsonNode answer = controller.client().post("/cluster/adopt");
    output.text().println(answer.path("status").asText());
    output.json(answer);
    return 0;
  }
}
