package dev.cuvee.cli.task;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.output.TextTable;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.List;

/** Prints the controller's debug views of tasks as text. */
final class TaskText {
  private static final int MAX_SUBTASKS = 50;

  /** Failed states are not listed, so they sort first, and a list that is cut still shows them. */
  private static final List<String> STATE_ORDER =
      List.of("RUNNING", "STAGED", "WAITING", "STOPPED", "DROPPED", "COMPLETED");

  private TaskText() {}

  static void printList(JsonNode tasks, PrintWriter out) {
    if (tasks.isEmpty()) {
      out.println("No tasks; 'cuvee schedule' begins one");
      return;
    }
    TextTable lines = new TextTable("task", "tables", "state", "done", "began");
    for (JsonNode task : tasks) {
      lines.add(
          task.path("task"),
          tables(task),
          task.path("taskState"),
          task.at("/subtaskCount/completed").asInt() + "/" + TaskWatch.subtasksToDo(task),
          task.path("startTime").asText());
    }
    lines.printTo(out);
  }

  static void printTask(JsonNode task, PrintWriter out) {
    TextTable facts = new TextTable("Task", task.path("task").asText());
    facts.add("Tables", tables(task));
    facts.add("State", task.path("taskState").asText());
    facts.add("Began", task.path("startTime").asText());
    if (task.has("finishTime")) {
      facts.add("Ended", task.path("finishTime"));
    }
    facts.add("Subtasks", counts(task.path("subtaskCount")));
    task.path("planningErrors")
        .forEachEntry((table, error) -> facts.add("Error", table + ": " + error.asText()));
    facts.printTo(out);
    TaskWatch.printRewrites(task.path("totals"), out);
    printSubtasks(task.path("subtaskInfos"), out);
  }

  private static void printSubtasks(JsonNode subtasks, PrintWriter out) {
    if (subtasks.isEmpty()) {
      return;
    }
    TextTable lines = new TextTable("subtask", "state", "attempts", "minion", "note");
    subtasks
        .valueStream()
        .sorted(Comparator.comparingInt(each -> STATE_ORDER.indexOf(each.path("state").asText())))
        .limit(MAX_SUBTASKS)
        .forEach(subtask -> lines.addAll(line(subtask)));
    out.println();
    lines.printTo(out);
    if (subtasks.size() > MAX_SUBTASKS) {
      out.printf("... and %d more, which --json lists%n", subtasks.size() - MAX_SUBTASKS);
    }
  }

  private static List<Object> line(JsonNode subtask) {
    String name = subtask.path("taskId").asText();
    return List.of(
        name.substring(name.lastIndexOf('_') + 1),
        subtask.path("state"),
        subtask.path("attempts"),
        subtask.path("participant").asText("-"),
        subtask.at("/progress/status").asText(subtask.path("info").asText()));
  }

  private static String tables(JsonNode task) {
    return task.path("tables").valueStream().map(JsonNode::asText).collect(joining(","));
  }

  private static String counts(JsonNode counts) {
    return counts
        .propertyStream()
        .filter(count -> count.getValue().asInt() > 0)
        .map(count -> count.getKey() + ": " + count.getValue())
        .collect(joining(", "));
  }
}
