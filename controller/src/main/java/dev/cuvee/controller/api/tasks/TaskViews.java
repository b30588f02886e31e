package dev.cuvee.controller.api.tasks;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.cuvee.controller.api.rest.Secrets;
import dev.cuvee.controller.queue.tasks.MinionTags;
import dev.cuvee.controller.queue.tasks.Minions;
import dev.cuvee.controller.queue.tasks.Subtasks;
import dev.cuvee.controller.queue.tasks.TaskPolicy;
import dev.cuvee.controller.queue.tasks.TaskPolicy.Limit;
import dev.cuvee.controller.queue.tasks.TaskState;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.Progress;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Tasks and subtasks in the JSON shapes that Pinot gives them. */
record TaskViews(CatalogState catalog, Minions minions) {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  record Counts(
      int total,
      int completed,
      int running,
      int waiting,
      int error,
      int unknown,
      int dropped,
      int timedOut,
      int aborted) {}

  record Config(Map<String, String> configs, String tableName, String taskId, String taskType) {}

  @JsonInclude(NON_EMPTY)
  record Debug(
      TaskState taskState,
      Counts subtaskCount,
      @JsonUnwrapped Times times,
      String triggeredBy,
      List<String> tables,
      Map<String, String> planningErrors,
      Map<String, Long> totals,
      List<SubtaskInfo> subtaskInfos) {}

  @JsonInclude(NON_EMPTY)
  record Times(String startTime, String executionStartTime, String finishTime) {}

  @JsonInclude(NON_EMPTY)
  record SubtaskInfo(
      String taskId,
      String state,
      int attempts,
      String startTime,
      String finishTime,
      String participant,
      String info,
      String triggeredBy,
      Config taskConfig) {}

  record ProgressEvent(
      String level, String stage, long ts, String status, String phase, long rows, long bytes) {}

  TaskState state(TaskSnapshot task) {
    return TaskState.of(catalog, task);
  }

  String subtaskState(TaskSnapshot task, SubtaskRecord subtask) {
    return subtask.getState() == State.WAITING && catalog.isStopped(task.type())
        ? "STOPPED"
        : subtask.getState().name();
  }

  /** Where a task's tables have different tags, each limit is listed once for each tag. */
  static Map<String, String> runtimeConfig(TaskSnapshot task, TaskPolicy policy) {
    List<String> tags = task.subtasks().stream().map(MinionTags::of).distinct().toList();
    Map<String, String> config = new TreeMap<>();
    Function<Limit, String> byTag =
        limit ->
            tags.stream()
                .map(tag -> Long.toString(policy.limit(limit, task.type(), tag).value()))
                .collect(joining(","));
    config.put("ConcurrentTasksPerWorker", byTag.apply(Limit.PER_MINION));
    config.put("TaskTimeoutMs", byTag.apply(Limit.TIMEOUT_MS));
    config.put("MaxAttemptsPerTask", byTag.apply(Limit.ATTEMPTS));
    config.put("MinionWorkerGroupTag", String.join(",", tags));
    config.put("TaskExpireTimeMs", Long.toString(policy.keepMs(/* completed= */ true)));
    return config;
  }

  static Counts counts(TaskSnapshot task) {
    Multiset<State> states = EnumMultiset.create(State.class);
    task.subtasks().forEach(subtask -> states.add(subtask.getState()));
    return new Counts(
        states.size(),
        states.count(State.COMPLETED),
        states.count(State.RUNNING) + states.count(State.STAGED),
        states.count(State.WAITING),
        states.count(State.TASK_ERROR),
        states.count(State.UNRECOGNIZED),
        states.count(State.DROPPED),
        states.count(State.TIMED_OUT),
        states.count(State.TASK_ABORTED));
  }

  static Config config(TaskSnapshot task, SubtaskRecord subtask) {
    String table = TableNames.typed(subtask.getTable());
    Map<String, String> configs = Secrets.masked(subtask.getConfigsMap());
    configs.put("tableName", table);
    configs.put("TASK_ID", Subtasks.name(subtask));
    configs.put("triggeredBy", task.record().getTriggeredBy());
    if (subtask.getParts() > 0) {
      configs.put("part", subtask.getPart() + "/" + subtask.getParts());
    }
    SubtaskRecord first = task.subtask(subtask.getIndex() - subtask.getPart()).orElseThrow();
    configs.put(
        "segmentName",
        first.getInputsList().stream().map(SegmentRef::getName).collect(joining(",")));
    return new Config(configs, table, Subtasks.name(subtask), task.type());
  }

  /** Completed subtasks are listed only if asked for. */
  Debug debug(TaskSnapshot task, boolean verbose) {
    long firstStartMs =
        task.subtasks().stream()
            .mapToLong(SubtaskRecord::getStartMs)
            .filter(ms -> ms != 0)
            .min()
            .orElse(0);
    return new Debug(
        state(task),
        counts(task),
        new Times(
            time(task.record().getCreatedMs()),
            time(firstStartMs),
            time(task.isFinished() ? task.lastFinishMs() : 0)),
        task.record().getTriggeredBy(),
        task.subtasks().stream().map(SubtaskRecord::getTable).distinct().sorted().toList(),
        task.record().getPlanningErrorsMap(),
        totals(task),
        task.subtasks().stream()
            .filter(subtask -> verbose || subtask.getState() != State.COMPLETED)
            .map(subtask -> info(task, subtask))
            .toList());
  }

  private static Map<String, Long> totals(TaskSnapshot task) {
    Map<String, Long> totals = new TreeMap<>();
    for (SubtaskRecord subtask : task.subtasks()) {
      subtask.getCountsMap().forEach((name, count) -> totals.merge(name, count, Long::sum));
    }
    return totals;
  }

  /** A list with the latest event while the subtask runs, and a sentence otherwise. */
  Object progress(TaskSnapshot task, SubtaskRecord subtask) {
    if (subtask.getState() != State.RUNNING) {
      String reason = reason(task, subtask);
      return "The subtask is "
          + subtaskState(task, subtask)
          + (reason.isEmpty() ? "" : ": " + reason);
    }
    Progress now =
        minions
            .progress(subtask)
            .orElse(
                Progress.newBuilder()
                    .setPhase("Starting")
                    .setTimestampMs(subtask.getStartMs())
                    .build());
    String status =
        "%s: %s rows, %s bytes".formatted(now.getPhase(), now.getRows(), now.getBytes());
    return List.of(
        new ProgressEvent(
            "INFO",
            "IN_PROGRESS",
            now.getTimestampMs(),
            status,
            now.getPhase(),
            now.getRows(),
            now.getBytes()));
  }

  private String reason(TaskSnapshot task, SubtaskRecord subtask) {
    return minions.whyWaiting(task, subtask).orElse(subtask.getInfo());
  }

  private SubtaskInfo info(TaskSnapshot task, SubtaskRecord subtask) {
    return new SubtaskInfo(
        Subtasks.name(subtask),
        subtaskState(task, subtask),
        subtask.getAttempt(),
        time(subtask.getStartMs()),
        time(subtask.getFinishMs()),
        subtask.getMinion(),
        reason(task, subtask),
        task.record().getTriggeredBy(),
        config(task, subtask));
  }

  /** Zero stands for "not yet", and is left out of the JSON. */
  private static String time(long ms) {
    return ms == 0 ? "" : TIME.format(Instant.ofEpochMilli(ms));
  }
}
