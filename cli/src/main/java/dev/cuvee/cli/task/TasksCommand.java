package dev.cuvee.cli.task;

import static dev.cuvee.cli.client.ControllerClient.encode;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee tasks}. */
@Command(
    name = "tasks",
    description = "List the tasks, or show, wait for or cancel one.",
    footer = {
      "%nExamples:",
      "  cuvee tasks --table sales",
      "  cuvee tasks --wait",
      "  cuvee tasks Task_MergeRollupTask_1a2b",
      "  cuvee tasks Task_MergeRollupTask_1a2b --cancel"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class TasksCommand extends ClientCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "TASK",
      description = "A task's name, or a compaction's id. Default: list all.")
  @Nullable String task;

  @Option(names = "--table", paramLabel = "TABLE", description = "List only this table's.")
  @Nullable String table;

  @Option(names = "--type", paramLabel = "TYPE", description = "List only those of this type.")
  @Nullable String type;

  @Option(
      names = "--wait",
      description = "Wait for the task, or for all unfinished ones, and fail unless they complete.")
  boolean waits;

  @Option(names = "--cancel", description = "Abort the task. What it has committed stays.")
  boolean cancels;

  private final List<String> failures = new ArrayList<>();

  @Override
  protected JsonNode run(PrintWriter out) throws IOException, InterruptedException {
    if (cancels && (task == null || waits)) {
      throw new InvalidInputException("--cancel takes one task's name, and no --wait");
    }
    if (task != null && (table != null || type != null)) {
      throw new InvalidInputException("--table and --type narrow the list; leave out the task");
    }
    return task == null
        ? list(out)
        : show(task.startsWith("Task_") ? task : Compactions.taskName(task), out);
  }

  /** A task that failed is reported after it has been shown. */
  @Override
  protected int exitCode(JsonNode result) {
    if (!failures.isEmpty()) {
      throw new IllegalStateException(String.join("; ", failures));
    }
    return 0;
  }

  private JsonNode list(PrintWriter out) throws IOException, InterruptedException {
    ArrayNode tasks = fetchAll();
    List<JsonNode> awaited =
        tasks.valueStream().filter(each -> waits && !TaskWatch.isFinished(each)).toList();
    for (JsonNode each : awaited) {
      await(each.path("task").asText());
    }
    if (!awaited.isEmpty()) {
      tasks = fetchAll();
    }
    TaskText.printList(tasks, out);
    return tasks;
  }

  /** Oldest first, and without their subtasks. */
  private ArrayNode fetchAll() throws IOException {
    List<String> types =
        type != null
            ? List.of(type)
            : rest().get("/tasks/tasktypes").valueStream().map(JsonNode::asText).toList();
    List<JsonNode> tasks = new ArrayList<>();
    for (String each : types) {
      String path = "/tasks/" + encode(each) + (table == null ? "" : "/" + encode(table));
      for (Map.Entry<String, JsonNode> found : rest().get(path + "/debug").properties()) {
        tasks.add(named(found.getKey(), found.getValue()).without("subtaskInfos"));
      }
    }
    tasks.sort(Comparator.comparing(each -> each.path("startTime").asText()));
    return JsonNodeFactory.instance.arrayNode().addAll(tasks);
  }

  private JsonNode show(String name, PrintWriter out) throws IOException, InterruptedException {
    String path = "/tasks/task/" + encode(name);
    if (cancels) {
      JsonNode answer = rest().post(path + "/cancel");
      out.println(answer.path("status").asText());
      return answer;
    }
    if (waits) {
      await(name);
    }
    ObjectNode view = named(name, rest().get(path + "/debug?verbosity=1"));
    if (!TaskWatch.isFinished(view)) {
      JsonNode progress = rest().get("/tasks/subtask/" + encode(name) + "/progress");
      for (JsonNode subtask : view.path("subtaskInfos")) {
        JsonNode events = progress.path(subtask.path("taskId").asText());
        if (events.has(0)) {
          ((ObjectNode) subtask).set("progress", events.get(0));
        }
      }
    }
    TaskText.printTask(view, out);
    return view;
  }

  private void await(String name) throws IOException, InterruptedException {
    new TaskWatch(rest(), name, output, "Running").awaitEnd().ifPresent(failures::add);
  }

  private static ObjectNode named(String name, JsonNode debug) {
    ObjectNode task = JsonNodeFactory.instance.objectNode().put("task", name);
    debug.forEachEntry(task::set);
    return task;
  }
}
