package dev.cuvee.cli.undo;

import static dev.cuvee.cli.client.ControllerClient.encode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ClientCommand;
import java.io.IOException;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee resume}. */
@Command(
    name = "resume",
    description = "Let the times of a table's undone tasks be merged again.",
    footer = {"%nExample:", "  cuvee resume sales"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class ResumeCommand extends ClientCommand {
  @Parameters(paramLabel = "TABLE", description = "The table.")
  String table;

  @Option(names = "--task", paramLabel = "TASK", description = "Only this undone task's times.")
  String task = "";

  @Override
  protected JsonNode run(PrintWriter out) throws IOException {
    JsonNode lifted = rest().delete("/tables/" + encode(table) + "/holds?task=" + encode(task));
    if (lifted.path("holds").isEmpty()) {
      out.println(task.isEmpty() ? "Nothing was held" : "That task held nothing in this table");
    }
    for (JsonNode hold : lifted.path("holds")) {
      out.println("Resumed the times of " + hold.path("task").asText());
    }
    return lifted;
  }
}
