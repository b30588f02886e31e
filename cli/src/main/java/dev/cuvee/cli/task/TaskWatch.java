package dev.cuvee.cli.task;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.output.ProgressBar;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.stream.Stream;

/** Follows one task to its end. */
final class TaskWatch {
  static final long FIRST_PAUSE_MS = 10;
  private static final long LONGEST_PAUSE_MS = 250;

  private final ControllerClient controller;
  private final String task;

  TaskWatch(ControllerClient controller, String task) {
    this.controller = controller;
    this.task = task;
  }

  /**
   * Returns the task's debug view.
   *
   * @throws IllegalStateException with the first cause, if it stops or ends in another state
   */
  JsonNode awaitCompletion(ProgressBar bar) throws IOException, InterruptedException {
    String path = "/tasks/task/" + ControllerClient.encode(task) + "/debug";
    for (long pauseMs = FIRST_PAUSE_MS; ; pauseMs = longer(pauseMs)) {
      JsonNode debug = controller.get(path);
      String state = debug.path("taskState").asText();
      if (state.equals("COMPLETED")) {
        return controller.get(path + "?verbosity=1");
      }
      if (!state.matches("NOT_STARTED|IN_PROGRESS")) {
        throw new IllegalStateException("task %s is %s%s".formatted(task, state, cause(debug)));
      }
      JsonNode counts = debug.path("subtaskCount");
      bar.show(counts.path("completed").asLong(), counts.path("total").asLong());
      Thread.sleep(pauseMs);
    }
  }

  /** Prints the totals of a purge or a refresh, and nothing for another task. */
  static void printRewrites(JsonNode totals, PrintWriter out) {
    if (totals.has("segmentsExamined") || totals.has("filesErased")) {
      out.printf(
          "Segments examined: %d, replaced: %d, written: %d%nRows deleted: %d%n",
          totals.path("segmentsExamined").asLong(),
          totals.path("segmentsReplaced").asLong(),
          totals.path("segmentsWritten").asLong(),
          totals.path("rowsDeleted").asLong());
    }
    if (totals.has("filesErased")) {
      out.println("Files erased: " + totals.path("filesErased"));
    }
  }

  static long longer(long pauseMs) {
    return Math.min(LONGEST_PAUSE_MS, pauseMs * 3 / 2);
  }

  private static String cause(JsonNode debug) {
    Stream<JsonNode> ofSubtasks =
        debug
            .path("subtaskInfos")
            .valueStream()
            .filter(subtask -> !subtask.path("state").asText().equals("DROPPED"))
            .map(subtask -> subtask.path("info"));
    return Stream.concat(ofSubtasks, debug.path("planningErrors").valueStream())
        .map(JsonNode::asText)
        .filter(cause -> !cause.isEmpty())
        .map(cause -> ": " + cause)
        .findFirst()
        .orElse("");
  }
}
