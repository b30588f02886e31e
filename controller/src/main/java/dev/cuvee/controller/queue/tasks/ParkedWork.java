package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.SubtaskRecord;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
        .flatMap(type -> TaskPlanning.parked(state, type, table).stream())
        .filter(failed -> failed.getInputsCount() > 0 || isParkedLoad(state, failed))
        .sorted(
            Comparator.comparingLong(SubtaskRecord::getFailureSequence)
                .thenComparingLong(SubtaskRecord::getFinishMs))
        .forEachOrdered(failed -> byInputs.put(failed.getInputsList(), failed));
    return List.copyOf(byInputs.values());
  }

  /** Whether a schedule call takes it up again. An ad hoc task has to be submitted anew. */
  public static boolean isResumable(CatalogState state, SubtaskRecord parked) {
    return !TaskOrder.Trigger.ADHOC_TRIGGER.began(state.task(parked.getTask()).record());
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
