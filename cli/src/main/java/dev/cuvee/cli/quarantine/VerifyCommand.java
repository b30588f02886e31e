package dev.cuvee.cli.quarantine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.output.ProgressBar;
import dev.cuvee.cli.output.TextTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code cuvee verify}. */
@Command(
    name = "verify",
    description =
        "Read all of a table's files, check them against the catalog, and quarantine bad ones.",
    footer = {"%nExample:", "  cuvee verify sales"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class VerifyCommand extends ClientCommand {
  @Parameters(paramLabel = "TABLE", description = "The table.")
  String table;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException {
    ObjectNode total = verify();
    JsonNode problems = total.path("problems");
    TextTable.printObjects(problems, out, "segment", "quarantined", "reason", "location");
    out.printf(
        "Verified segments: %s, rows: %s, bytes: %s, problems: %d%n",
        total.path("segments"), total.path("rows"), total.path("bytes"), problems.size());
    if (!problems.isEmpty()) {
      out.println("Next: cuvee quarantine " + table);
    }
    return total;
  }

  @Override
  protected int exitCode(JsonNode total) {
    return total.path("problems").isEmpty() ? 0 : 1;
  }

  private ObjectNode verify() throws IOException {
    String path = "/tables/" + ControllerClient.encode(table) + "/verify?after=";
    ObjectNode total = JsonNodeFactory.instance.objectNode();
    try (ProgressBar bar = output.progress("Verifying")) {
      bar.show(0, 1);
      String after = "";
      do {
        JsonNode step = rest().post(path + ControllerClient.encode(after));
        for (String key : List.of("segments", "rows", "bytes")) {
          total.put(key, total.path(key).asLong() + step.path(key).asLong());
        }
        step.path("problems").forEach(total.withArray("problems")::add);
        long done = total.path("bytes").asLong();
        bar.show(done, done + step.path("remainingBytes").asLong());
        after = step.path("next").asText("");
      } while (!after.isEmpty());
    }
    return total;
  }
}
