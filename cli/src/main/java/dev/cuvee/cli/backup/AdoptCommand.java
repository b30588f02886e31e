package dev.cuvee.cli.backup;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ClientCommand;
import java.io.IOException;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

/** {@code cuvee adopt}. */
@Command(
    name = "adopt",
    description =
        "Go on in a deep store that another catalog wrote, without restoring it. Retention then empties that catalog's trash.",
    footer = {"%nExample:", "  cuvee adopt"})
public final class AdoptCommand extends ClientCommand {

  @Override
  protected JsonNode run(PrintWriter out) throws IOException {
    JsonNode answer = rest().post("/cluster/adopt");
    out.println(answer.path("status").asText());
    return answer;
  }
}
