package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.queue.tasks.TaskOrder.Trigger;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.TaskRecord;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** The work of any task type that has failed on a table's segments, and waits for a person. */
public final class ParkedWork {
  /** Work is parked once this many minions have died while running it. */
  static final int CRASHES = 2;

  private ParkedWork() {}

  /** The latest failure of each piece of work, oldest first. */
  public static List<SubtaskRecord> of(CatalogState state, TableSnapshot table) {
    Map<List<SegmentRef>, SubtaskRecord> byInputs = new LinkedHashMap<>();
    state.tasks().stream()
        .map(TaskSnapshot::type)
        .distinct()
        .flatMap(type -> forTimedRun(state, type, table).stream())
        .filter(failed -> failed.getInputsCount() > 0 || isParkedLoad(state, failed))
        .sorted(
            Comparator.comparingLong(SubtaskRecord::getFailureSequence)
                .thenComparingLong(SubtaskRecord::getFinishMs))
        .forEachOrdered(failed -> byInputs.put(failed.getInputsList(), failed));
    return List.copyOf(byInputs.values());
  }

  /** The failed subtasks of one type that a timed run passes over. */
  public static List<SubtaskRecord> forTimedRun(
      CatalogState state, String type, TableSnapshot table) {
    String timer = Trigger.CRON_TRIGGER.name();
    return forTask(
        state, TaskRecord.newBuilder().setType(type).setTriggeredBy(timer).build(), table);
  }

  /**
   * The failed subtasks whose work this task must not repeat, as their inputs and config are
   * unchanged. A task that a person began tries again all that had failed before it began.
   */
  static List<SubtaskRecord> forTask(CatalogState state, TaskRecord task, TableSnapshot table) {
    boolean timed = Trigger.CRON_TRIGGER.began(task);
    return state.tasks().stream()
        .filter(other -> other.type().equals(task.getType()))
        .flatMap(other -> other.failedSubtasks().stream())
        .filter(failed -> failed.getTableId().equals(table.id()) && failed.getPart() == 0)
        .filter(
            failed ->
                timed
                    || failed.getTask().equals(task.getName())
                    || failed.getFailureSequence() > task.getSequence())
        .filter(failed -> Subtasks.whyOutdated(state, failed).isEmpty())
        .toList();
  }

  /** Counts a table's parked work. Tables without a failure cost nothing, so it suits many. */
  public static ToIntFunction<TableSnapshot> counter(CatalogState state) {
    Set<String> withFailures =
        state.tasks().stream()
            .flatMap(task -> task.failedSubtasks().stream())
            .map(SubtaskRecord::getTableId)
            .collect(Collectors.toSet());
    return table -> withFailures.contains(table.id()) ? of(state, table).size() : 0;
  }

  /** Whether a schedule call tries it again. An ad hoc task has to be submitted anew. */
  public static boolean isResumable(CatalogState state, SubtaskRecord parked) {
    return !Trigger.ADHOC_TRIGGER.began(state.task(parked.getTask()).record());
  }

  /**
   * Work without input segments, such as a folder load, is normally tried again by the next timed
   * run. If it killed its minion, it is parked until a person has scheduled it again.
   */
  static boolean isParkedLoad(CatalogState state, SubtaskRecord failed) {
    return failed.getInputsCount() == 0
        && failed.getCrashedAttemptsCount() >= CRASHES
        && isResumable(state, failed)
        && state.tasks(Subtasks.type(state, failed)).stream()
            .filter(task -> task.record().getSequence() > failed.getFailureSequence())
            .flatMap(task -> task.subtasks().stream())
            .noneMatch(later -> later.getTableId().equals(failed.getTableId()));
  }
}
