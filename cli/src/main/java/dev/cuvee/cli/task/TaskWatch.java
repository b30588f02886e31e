package dev.cuvee.cli.task;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.output.Output;
import dev.cuvee.cli.output.ProgressBar;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.stream.Stream;

/** Follows one task to its end, with a progress bar that names the activity. */
public record TaskWatch(ControllerClient controller, String task, Output output, String activity) {
  private static final long FIRST_PAUSE_MS = 10;
  private static final long LONGEST_PAUSE_MS = 250;

  /**
   * Returns the task's debug view.
   *
   * @throws IllegalStateException with the first cause, if it stops or ends in another state
   */
  public JsonNode awaitCompletion() throws IOException, InterruptedException {
    Optional<String> failure = awaitEnd();
    if (failure.isPresent()) {
      throw new IllegalStateException(failure.get());
    }
    return controller.get(path() + "?verbosity=1");
  }

  /** Waits until the task ends or its queue is stopped, and says why if it did not complete. */
  Optional<String> awaitEnd() throws IOException, InterruptedException {
    try (ProgressBar bar = output.progress(activity)) {
      return poll(bar);
    }
  }

  private Optional<String> poll(ProgressBar bar) throws IOException, InterruptedException {
    for (long pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(LONGEST_PAUSE_MS, pauseMs * 3 / 2)) {
      JsonNode debug = controller.get(path());
      String state = debug.path("taskState").asText();
      if (state.equals("COMPLETED")) {
        return Optional.empty();
      }
      if (!state.matches("NOT_STARTED|IN_PROGRESS")) {
        return Optional.of("task %s is %s%s".formatted(task, state, cause(debug)));
      }
      bar.show(debug.at("/subtaskCount/completed").asLong(), subtasksToDo(debug));
      Thread.sleep(pauseMs);
    }
  }

  private String path() {
    return "/tasks/task/" + ControllerClient.encode(task) + "/debug";
  }

  static boolean isFinished(JsonNode debug) {
    return !debug.path("taskState").asText().matches("NOT_STARTED|IN_PROGRESS|STOPPED");
  }

  /** The work of a dropped subtask was planned again, so it does not count. */
  static int subtasksToDo(JsonNode debug) {
    return debug.at("/subtaskCount/total").asInt() - debug.at("/subtaskCount/dropped").asInt();
  }

  /** Begins an ad hoc task of {@code POST /tasks/execute}. Empty if it has nothing to do. */
  public static Optional<String> execute(ControllerClient controller, JsonNode order)
      throws IOException {
    return controller
        .post("/tasks/execute", order)
        .valueStream()
        .map(JsonNode::asText)
        .filter(task -> !task.isEmpty())
        .findAny();
  }

  /** Prints the totals of a purge or a refresh, and nothing for another task. */
  public static void printRewrites(JsonNode totals, PrintWriter out) {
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
