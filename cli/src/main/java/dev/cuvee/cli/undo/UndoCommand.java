package dev.cuvee.cli.undo;

import static dev.cuvee.cli.client.ControllerClient.encode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.cli.client.ControllerException;
import dev.cuvee.cli.client.TableSize;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee undo}. */
@Command(
    name = "undo",
    description = "Take a task back, and keep its times from being merged again.",
    footer = {
      "%nExamples:",
      "  cuvee undo Task_MergeRollupTask_1a2b --dry-run",
      "  cuvee undo Task_MergeRollupTask_1a2b --cascade",
      "%nTo find the task that made a segment:",
      "  cuvee segments sales SEGMENT --history"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class UndoCommand extends ClientCommand {
  @Parameters(paramLabel = "TASK", description = "The task's name, or a compaction's id.")
  String task;

  @Option(names = "--cascade", description = "Also undo the later tasks that merged its outputs.")
  boolean cascade;

  @Option(names = "--partial", description = "Undo what can be undone, even if some cannot.")
  boolean partial;

  @Option(names = "--dry-run", description = "Show what would change, and change nothing.")
  boolean dryRun;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException {
    JsonNode report = undo();
    out.println(report.path("message").asText());
    report.path("laterTasks").forEach(later -> out.println("With it  " + later.asText()));
    report.path("tables").forEach(change -> printChange(change, out));
    JsonNode kept = report.path("kept");
    for (JsonNode subtask : kept) {
      out.printf(
          "Kept  %s: %s%n", subtask.path("subtask").asText(), subtask.path("reason").asText());
    }
    if (report.path("keptCount").asInt() > kept.size()) {
      out.printf("... and %d more%n", report.path("keptCount").asInt() - kept.size());
    }
    return report;
  }

  private JsonNode undo() throws IOException {
    try {
      return rest()
          .post(
              "/tasks/task/%s/undo?cascade=%b&partial=%b&dryRun=%b"
                  .formatted(encode(task), cascade, partial, dryRun));
    } catch (ControllerException e) {
      if (String.valueOf(e.getMessage()).contains("not found")
          && rest().get("/tableConfigs").valueStream().anyMatch(t -> t.asText().equals(task))) {
        throw new InvalidInputException(
            "%1$s is a table, and undo takes a task; 'cuvee tasks --table %1$s' lists them"
                .formatted(task),
            e);
      }
      throw e;
    }
  }

  private void printChange(JsonNode change, PrintWriter out) {
    String table = change.path("table").asText();
    out.printf(
        "Table %s%n  Out   %s%n  Back  %s%n",
        table, size(change.path("removed")), size(change.path("restored")));
    if (!dryRun) {
      out.println("  These times wait until the config changes, or: cuvee resume " + table);
    }
  }

  private static TableSize size(JsonNode json) {
    return new TableSize(
        json.path("segments").asLong(), json.path("rows").asLong(), json.path("bytes").asLong());
  }
}
