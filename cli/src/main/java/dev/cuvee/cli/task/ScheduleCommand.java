package dev.cuvee.cli.task;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerOption;
import dev.cuvee.cli.client.TableSize;
import dev.cuvee.cli.output.Output;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee schedule}. */
@Command(
    name = "schedule",
    description = "Begin the merges that are due.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  cuvee schedule sales --wait",
      "  cuvee schedule --type SegmentGenerationAndPushTask"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class ScheduleCommand implements Callable<Integer> {
  private static final int MAX_REASONS = 5;

  @Parameters(arity = "0..1", paramLabel = "TABLE", description = "Default: all tables.")
  @Nullable String table;

  @Option(names = "--type", paramLabel = "TYPE", description = "Default: MergeRollupTask.")
  String type = "MergeRollupTask";

  @Option(names = "--wait", description = "Wait for the task, and fail unless it completes.")
  boolean waits;

  @Mixin ControllerOption controller;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException, InterruptedException {
    ControllerClient rest = controller.client();
    PrintWriter out = output.text();
    TableSize before = table != null && waits ? TableSize.of(rest, table) : null;
    JsonNode answer =
        rest.post(
            "/tasks/schedule?taskType="
                + ControllerClient.encode(type)
                + (table == null ? "" : "&tableName=" + ControllerClient.encode(table)));
    String task = answer.path(type).asText();
    ObjectNode result = answer.deepCopy();
    out.println(task.isEmpty() ? "Nothing is due" : "Began " + task);
    for (String key : List.of("generationErrors", "schedulingErrors")) {
      if (!answer.path(key).asText().isEmpty()) {
        out.println(answer.path(key).asText());
      }
    }
    if (!task.isEmpty() && waits) {
      result.set("outcome", new TaskWatch(rest, task, output, "Running").awaitCompletion());
      report(result.path("outcome"), out);
    }
    if (table != null && before != null && !task.isEmpty()) {
      TableSize after = TableSize.of(rest, table);
      before.putIn(result.putObject("before"));
      after.putIn(result.putObject("after"));
      out.printf("Before  %s%nAfter   %s%n", before, after);
    }
    if (table != null && task.isEmpty()) {
      explain(rest, table, out);
    }
    if (table != null && waits) {
      warnOfQuarantine(rest, table, out);
    }
    output.json(result);
    return 0;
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

  private static void warnOfQuarantine(ControllerClient rest, String table, PrintWriter out)
      throws IOException {
    String path = "/tables/" + ControllerClient.encode(table) + "/quarantine";
    int count = rest.get(path).path("segments").size();
    if (count > 0) {
      out.printf("Quarantined segments: %d; 'cuvee quarantine %s' names them.%n", count, table);
    }
  }

  private void explain(ControllerClient rest, String table, PrintWriter out) throws IOException {
    String path =
        "/tasks/generator/%s/%s/debug"
            .formatted(ControllerClient.encode(table), ControllerClient.encode(type));
    rest.get(path)
        .at("/0/passedOver")
        .valueStream()
        .limit(MAX_REASONS)
        .forEach(reason -> out.println("  " + reason.asText()));
  }
}
