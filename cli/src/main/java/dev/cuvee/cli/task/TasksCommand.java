package dev.cuvee.cli.task;

import static dev.cuvee.cli.client.ControllerClient.encode;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerOption;
import dev.cuvee.cli.output.Output;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee tasks}. */
@Command(
    name = "tasks",
    description = "List the tasks, or show, wait for or cancel one.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  cuvee tasks --table sales",
      "  cuvee tasks --wait",
      "  cuvee tasks Task_MergeRollupTask_1a2b",
      "  cuvee tasks Task_MergeRollupTask_1a2b --cancel"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class TasksCommand implements Callable<Integer> {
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

  @Mixin ControllerOption controller;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (cancels && (task == null || waits)) {
      throw new InvalidInputException("--cancel takes one task's name, and no --wait");
    }
    if (task != null && (table != null || type != null)) {
      throw new InvalidInputException("--table and --type narrow the list; leave out the task");
    }
    ControllerClient rest = controller.client();
    if (task == null) {
      list(rest);
    } else {
      show(rest, task.startsWith("Task_") ? task : Compactions.taskName(task));
    }
    return 0;
  }

  private void list(ControllerClient rest) throws IOException, InterruptedException {
    ArrayNode tasks = fetchAll(rest);
    List<String> awaited =
        tasks
            .valueStream()
            .filter(each -> waits && !TaskWatch.isFinished(each))
            .map(each -> each.path("task").asText())
            .toList();
    List<String> failures = new ArrayList<>();
    for (String name : awaited) {
      await(rest, name).ifPresent(failures::add);
    }
    if (!awaited.isEmpty()) {
      tasks = fetchAll(rest);
    }
    TaskText.printList(tasks, output.text());
    output.json(tasks);
    if (!failures.isEmpty()) {
      throw new IllegalStateException(String.join("; ", failures));
    }
  }

  /** Oldest first, and without their subtasks. */
  private ArrayNode fetchAll(ControllerClient rest) throws IOException {
    List<String> types =
        type != null
            ? List.of(type)
            : rest.get("/tasks/tasktypes").valueStream().map(JsonNode::asText).toList();
    List<JsonNode> tasks = new ArrayList<>();
    for (String each : types) {
      String path = "/tasks/" + encode(each) + (table == null ? "" : "/" + encode(table));
      for (Map.Entry<String, JsonNode> found : rest.get(path + "/debug").properties()) {
        tasks.add(named(found.getKey(), found.getValue()).without("subtaskInfos"));
      }
    }
    tasks.sort(Comparator.comparing(each -> each.path("startTime").asText()));
    return JsonNodeFactory.instance.arrayNode().addAll(tasks);
  }

  private void show(ControllerClient rest, String name) throws IOException, InterruptedException {
    String path = "/tasks/task/" + encode(name);
    if (cancels) {
      JsonNode answer = rest.post(path + "/cancel");
      output.text().println(answer.path("status").asText());
      output.json(answer);
      return;
    }
    Optional<String> failure = waits ? await(rest, name) : Optional.empty();
    ObjectNode view = named(name, rest.get(path + "/debug?verbosity=1"));
    if (!TaskWatch.isFinished(view)) {
      JsonNode progress = rest.get("/tasks/subtask/" + encode(name) + "/progress");
      for (JsonNode subtask : view.path("subtaskInfos")) {
        JsonNode events = progress.path(subtask.path("taskId").asText());
        if (events.has(0)) {
          ((ObjectNode) subtask).set("progress", events.get(0));
        }
      }
    }
    TaskText.printTask(view, output.text());
    output.json(view);
    if (failure.isPresent()) {
      throw new IllegalStateException(failure.get());
    }
  }

  private Optional<String> await(ControllerClient rest, String name)
      throws IOException, InterruptedException {
    return new TaskWatch(rest, name, output, "Running").awaitEnd();
  }

  private static ObjectNode named(String name, JsonNode debug) {
    ObjectNode task = JsonNodeFactory.instance.objectNode().put("task", name);
    debug.forEachEntry(task::set);
    return task;
  }
}
