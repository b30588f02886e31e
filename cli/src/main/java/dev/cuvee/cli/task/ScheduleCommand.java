package dev.cuvee.cli.task;

import static dev.cuvee.cli.client.ControllerClient.encode;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.AttachedTables;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.cli.client.TableSize;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee schedule}. */
@Command(
    name = "schedule",
    description = "Begin the merges that are due.",
    footer = {
      "%nExamples:",
      "  cuvee schedule sales --wait",
      "  cuvee schedule --type SegmentGenerationAndPushTask"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class ScheduleCommand extends ClientCommand {
  private static final int MAX_REASONS = 5;

  @Parameters(arity = "0..1", paramLabel = "TABLE", description = "Default: all tables.")
  @Nullable String table;

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "Default: MergeRollupTask, or IcebergTask for an attached table.")
  @Nullable String givenType;

  private String type = "MergeRollupTask";

  @Option(names = "--wait", description = "Wait for the task, and fail unless it completes.")
  boolean waits;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException, InterruptedException {
    if (givenType != null) {
      type = givenType;
    } else if (table != null && AttachedTables.has(rest(), table)) {
      type = TableConfig.ATTACHED_TASK_TYPE;
    }
    TableSize before = table != null && waits ? TableSize.of(rest(), table) : null;
    String ofTable = table == null ? "" : "&tableName=" + encode(table);
    JsonNode answer = rest().post("/tasks/schedule?taskType=" + encode(type) + ofTable);
    String task = answer.path(type).asText();
    ObjectNode result = answer.deepCopy();
    out.println(task.isEmpty() ? "Nothing is due" : "Began " + task);
    for (String key : List.of("generationErrors", "schedulingErrors")) {
      if (!answer.path(key).asText().isEmpty()) {
        out.println(answer.path(key).asText());
      }
    }
    if (!task.isEmpty() && waits) {
      result.set("outcome", new TaskWatch(rest(), task, output, "Running").awaitCompletion());
      report(result.path("outcome"), out);
    }
    if (table != null && before != null && !task.isEmpty()) {
      TableSize after = TableSize.of(rest(), table);
      before.putIn(result.putObject("before"));
      after.putIn(result.putObject("after"));
      out.printf("Before  %s%nAfter   %s%n", before, after);
    }
    if (table != null && task.isEmpty()) {
      explain(table, out);
    }
    if (table != null && waits) {
      warnOfQuarantine(table, out);
    }
    return result;
  }

  private static void report(JsonNode outcome, PrintWriter out) {
    out.println("Subtasks completed: " + outcome.at("/subtaskCount/completed").asInt());
    outcome
        .path("subtaskInfos")
        .valueStream()
        .filter(subtask -> subtask.path("state").asText().equals("COMPLETED"))
        .map(subtask -> subtask.path("info").asText())
        .filter(info -> !info.equals("Succeeded"))
        .forEach(out::println);
    TaskWatch.printRewrites(outcome.path("totals"), out);
  }

  private void warnOfQuarantine(String table, PrintWriter out) throws IOException {
    String path = "/tables/" + encode(table) + "/quarantine";
    int count = rest().get(path).path("segments").size();
    if (count > 0) {
      out.printf("Quarantined segments: %d; 'cuvee quarantine %s' names them.%n", count, table);
    }
  }

  private void explain(String table, PrintWriter out) throws IOException {
    String path = "/tasks/generator/%s/%s/debug".formatted(encode(table), encode(type));
    JsonNode reasons = rest().get(path).at("/0/passedOver");
    reasons.valueStream().limit(MAX_REASONS).forEach(reason -> out.println("  " + reason.asText()));
  }
}
