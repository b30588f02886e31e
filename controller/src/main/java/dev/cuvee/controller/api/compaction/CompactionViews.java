package dev.cuvee.controller.api.compaction;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.controller.work.compaction.CompactionGenerator;
import dev.cuvee.controller.work.compaction.CompactionStatus;
import dev.cuvee.controller.work.compaction.CompactionStatus.Code;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;

/** The bodies in which Druid describes a task. */
final class CompactionViews {
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter();

  private CompactionViews() {}

  static ObjectNode brief(CompactionStatus task) {
    ObjectNode view =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", task.id())
            .put("status", task.statusCode().name())
            .put("duration", task.durationMs())
            .put("errorMsg", task.errorMsg());
    // A task runs on many minions, so it has no single location.
    view.putObject("location").putNull("host").put("port", -1).put("tlsPort", -1);
    return view;
  }

  static ObjectNode full(CompactionStatus task) {
    String created = TIME.format(Instant.ofEpochMilli(task.createdMs()));
    return brief(task)
        .put("groupId", task.id())
        .put("type", "compact")
        .put("createdTime", created)
        .put("queueInsertionTime", created)
        .put("statusCode", task.statusCode().name())
        .put("runnerStatusCode", task.runnerCode().name())
        .put("dataSource", task.dataSource());
  }

  static ObjectNode reports(CompactionStatus task) {
    ObjectNode reports = JsonNodeFactory.instance.objectNode();
    ObjectNode payload =
        reports
            .putObject("ingestionStatsAndErrors")
            .put("type", "ingestionStatsAndErrors")
            .put("taskId", task.id())
            .putObject("payload")
            .put(
                "ingestionState",
                task.statusCode() == Code.RUNNING ? "BUILD_SEGMENTS" : "COMPLETED")
            .put("errorMsg", task.errorMsg());
    CompactionGenerator.REPORTED.forEach(name -> payload.put(name, task.count(name)));
    task.warnings().forEach(payload.putArray("warnings")::add);
    payload.putObject("unparseableEvents");
    long thrownAway = task.count(CompactionGenerator.ROWS_FILTERED);
    payload
        .putObject("rowStats")
        .putObject("buildSegments")
        .put("processed", task.count(CompactionGenerator.ROWS_READ) - thrownAway)
        .put("processedWithError", 0)
        .put("thrownAway", thrownAway)
        .put("unparseable", 0);
    return reports;
  }

  /** A line for each subtask, and one for a failure. */
  static String log(CompactionStatus task) {
    String error = task.errorMsg();
    return task.task().subtasks().stream()
            .map(
                subtask ->
                    "Subtask %d %s %s: %s %s\n"
                        .formatted(
                            subtask.getIndex(),
                            subtask.getConfigsOrDefault("action", "wait"),
                            subtask.getConfigsOrDefault("interval", "for segments"),
                            subtask.getState(),
                            subtask.getInfo()))
            .collect(joining())
        + (error == null ? "" : error + "\n");
  }
}
