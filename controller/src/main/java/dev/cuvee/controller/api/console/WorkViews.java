package dev.cuvee.controller.api.console;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.cuvee.controller.queue.tasks.Minions;
import dev.cuvee.controller.queue.tasks.Subtasks;
import dev.cuvee.controller.queue.tasks.TaskState;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.proto.Progress;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tasks, and the minions that run them, as one catalog state has them. */
record WorkViews(CatalogState state, Minions minions) {
  private static final int TABLES_TO_NAME = 3;

  /** The order in which subtasks are listed: failures first. */
  private static final List<State> LISTING_ORDER =
      List.of(
          State.TASK_ERROR,
          State.TIMED_OUT,
          State.RUNNING,
          State.STAGED,
          State.WAITING,
          State.TASK_ABORTED,
          State.COMPLETED,
          State.DROPPED);

  /**
   * A task in one line.
   *
   * @param tables the first of its {@code tableCount} tables
   */
  record Task(
      String name,
      String type,
      TaskState state,
      boolean undone,
      @JsonUnwrapped Run run,
      List<String> tables,
      int tableCount,
      @JsonUnwrapped Results results) {}

  record Run(String triggeredBy, long createdMs, @Nullable Long finishedMs) {}

  /**
   * How a task's subtasks have fared.
   *
   * @param subtasks how many are in each state
   * @param failedAttempts of all its subtasks
   * @param problem the first error, or why it cannot go on; empty if there is none
   */
  record Results(Map<State, Long> subtasks, int failedAttempts, String problem) {}

  record Subtask(
      int index,
      String table,
      State state,
      int inputSegments,
      int attempts,
      @JsonUnwrapped LastAttempt attempt,
      String info) {}

  /** A time of zero stands for "not yet". The phase and the rows are those of a running attempt. */
  record LastAttempt(String minion, long startMs, long finishMs, String phase, long rows) {}

  record TaskDetail(Task task, Page<Subtask> subtasks) {}

  record Minion(
      String name, List<String> tags, List<String> taskTypes, int slots, List<Slot> running) {}

  record Slot(String task, int index, String table) {}

  /** The open ones and then the others, each newest first. An empty name stands for any table. */
  Page<Task> tasks(String table, long page) {
    Optional<TableSnapshot> wanted =
        table.isEmpty() ? Optional.empty() : Optional.of(state.table(table));
    List<TaskSnapshot> tasks =
        state.tasks().stream()
            .filter(task -> wanted.map(task::hasSubtaskOf).orElse(true))
            .sorted(
                Comparator.comparing(TaskSnapshot::isFinished)
                    .thenComparing(TaskSnapshot.OLDEST_FIRST.reversed()))
            .toList();
    return Page.of(tasks, page, this::task);
  }

  TaskDetail detail(String name, long page) {
    TaskSnapshot task = state.task(name);
    List<SubtaskRecord> subtasks =
        task.subtasks().stream()
            .sorted(Comparator.comparingInt(subtask -> LISTING_ORDER.indexOf(subtask.getState())))
            .toList();
    return new TaskDetail(task(task), Page.of(subtasks, page, subtask -> subtask(task, subtask)));
  }

  List<Minion> connectedMinions() {
    Map<String, List<SubtaskRecord>> byMinion =
        state.openTasks().stream()
            .flatMap(task -> task.openSubtasks().stream())
            .filter(subtask -> subtask.getState() == State.RUNNING)
            .collect(groupingBy(SubtaskRecord::getMinion));
    return minions.describe().stream()
        .sorted(Comparator.comparing(Minions.Description::instanceName))
        .map(
            minion ->
                new Minion(
                    minion.instanceName(),
                    minion.tags(),
                    minion.taskTypes(),
                    minion.slots(),
                    byMinion.getOrDefault(minion.instanceName(), List.of()).stream()
                        .map(held -> new Slot(held.getTask(), held.getIndex(), held.getTable()))
                        .toList()))
        .toList();
  }

  private Task task(TaskSnapshot task) {
    List<String> tables = task.subtasks().stream().map(SubtaskRecord::getTable).distinct().toList();
    return new Task(
        task.name(),
        task.type(),
        TaskState.of(state, task),
        tables.stream()
            .flatMap(table -> state.findTable(table).stream())
            .anyMatch(table -> table.history().undo(task.name()).isPresent()),
        new Run(
            task.record().getTriggeredBy(),
            task.record().getCreatedMs(),
            task.isFinished() ? task.lastFinishMs() : null),
        tables.stream().limit(TABLES_TO_NAME).toList(),
        tables.size(),
        new Results(
            task.subtasks().stream()
                .collect(groupingBy(SubtaskRecord::getState, TreeMap::new, counting())),
            task.subtasks().stream().mapToInt(SubtaskRecord::getFailures).sum(),
            problem(task).orElse("")));
  }

  private Optional<String> problem(TaskSnapshot task) {
    return task.record().getPlanningErrorsMap().entrySet().stream()
        .map(error -> "Planning failed for %s: %s".formatted(error.getKey(), error.getValue()))
        .findFirst()
        .or(() -> task.failedSubtasks().stream().map(SubtaskRecord::getInfo).findFirst())
        .or(
            () ->
                task.openSubtasks().stream().findFirst().flatMap(s -> minions.whyWaiting(task, s)));
  }

  private Subtask subtask(TaskSnapshot task, SubtaskRecord subtask) {
    Progress progress =
        Optional.of(subtask)
            .filter(running -> running.getState() == State.RUNNING)
            .flatMap(minions::progress)
            .orElse(Progress.getDefaultInstance());
    return new Subtask(
        subtask.getIndex(),
        subtask.getTable(),
        subtask.getState(),
        Subtasks.inputs(state, subtask).size(),
        subtask.getAttempt(),
        new LastAttempt(
            subtask.getMinion(),
            subtask.getStartMs(),
            subtask.getFinishMs(),
            progress.getPhase(),
            progress.getRows()),
        minions.whyWaiting(task, subtask).orElse(subtask.getInfo()));
  }
}
