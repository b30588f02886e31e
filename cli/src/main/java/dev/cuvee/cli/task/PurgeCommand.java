package dev.cuvee.cli.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.cli.client.TableSize;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee purge}. */
@Command(
    name = "purge",
    description = "Delete the rows that match a condition, for good.",
    footer = {
      "%nExamples:",
      "  cuvee purge sales --where \"country = 'de' and amount < 0\"",
      "  cuvee purge sales --where \"userId = 'u42'\" --erase --yes --wait"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class PurgeCommand extends ClientCommand {
  @Parameters(paramLabel = "TABLE", description = "The table.")
  String table;

  @Option(
      names = "--where",
      required = true,
      paramLabel = "CONDITION",
      description = "The rows to delete: a SQL condition, or a Druid filter in JSON.")
  String where;

  @Option(names = "--erase", description = "Also delete the table's replaced files and its trash.")
  boolean erase;

  @Option(names = "--yes", description = "Do it. Without this, only say what would happen.")
  boolean yes;

  @Option(names = "--wait", description = "Wait for the task, and fail unless it completes.")
  boolean waits;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException, InterruptedException {
    ObjectNode order =
        JsonNodeFactory.instance.objectNode().put("taskType", "PurgeTask").put("tableName", table);
    order.putObject("taskConfigs").put("where", where).put("erase", erase);
    if (!yes) {
      describe(order, out);
      throw new InvalidInputException("nothing was deleted; add --yes to purge");
    }
    String task = TaskWatch.execute(rest(), order).orElse("");
    ObjectNode result = JsonNodeFactory.instance.objectNode().put("task", task);
    out.println(task.isEmpty() ? "No segment holds such rows" : "Began " + task);
    out.flush();
    if (!task.isEmpty() && waits) {
      result.set(
          "totals", new TaskWatch(rest(), task, output, "Purging").awaitCompletion().get("totals"));
      TaskWatch.printRewrites(result.path("totals"), out);
    }
    return result;
  }

  private void describe(JsonNode order, PrintWriter out) throws IOException {
    JsonNode preview =
        PreviewView.fetch(rest(), table, "PurgeTask", order.toString().getBytes(UTF_8));
    out.printf("Table %s has %s%n", table, TableSize.of(rest(), table));
    out.printf("Would delete its rows where %s%n", where);
    out.printf(
        "Rows that match: %s%d%n",
        preview.path("exact").asBoolean() ? "" : "about ",
        preview.path("inputRows").asLong() - preview.path("estimatedOutputRows").asLong());
    out.println("Neither this nor any earlier task of the table could then be undone");
    out.println(
        erase
            ? "Would delete all of the table's replaced files and its trash"
            : "The replaced files would stay until retention removes them; --erase does it at once");
    PreviewView.printNotes(preview, out);
    out.flush();
  }
}
