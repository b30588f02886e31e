package dev.cuvee.controller.state.catalog;

import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import dev.cuvee.proto.TaskRecord;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pcollections.PMap;
import org.pcollections.TreePMap;

/** A task and its subtasks at one moment. Subtasks are listed by index. */
public final class TaskSnapshot {
  /** The time orders only the tasks of earlier releases, which have no sequence number. */
  public static final Comparator<TaskSnapshot> OLDEST_FIRST =
      Comparator.comparing(
          TaskSnapshot::record,
          Comparator.comparingLong(TaskRecord::getSequence)
              .thenComparingLong(TaskRecord::getCreatedMs));

  static final TaskSnapshot EMPTY =
      new TaskSnapshot(
          TaskRecord.getDefaultInstance(), TreePMap.empty(), TreePMap.empty(), TreePMap.empty(), 0);

  private final TaskRecord record;
  private final PMap<Integer, SubtaskRecord> subtasks;
  private final PMap<String, PMap<Integer, SubtaskRecord>> openByTableId;
  private final PMap<Integer, SubtaskRecord> failed;
  private final long lastFailureSequence;

  private TaskSnapshot(
      TaskRecord record,
      PMap<Integer, SubtaskRecord> subtasks,
      PMap<String, PMap<Integer, SubtaskRecord>> openByTableId,
      PMap<Integer, SubtaskRecord> failed,
      long lastFailureSequence) {
    this.record = record;
    this.subtasks = subtasks;
    this.openByTableId = openByTableId;
    this.failed = failed;
    this.lastFailureSequence = lastFailureSequence;
  }

  public TaskRecord record() {
    return record;
  }

  public String name() {
    return record.getName();
  }

  public String type() {
    return record.getType();
  }

  public Collection<SubtaskRecord> subtasks() {
    return subtasks.values();
  }

  public Optional<SubtaskRecord> subtask(int index) {
    return Optional.ofNullable(subtasks.get(index));
  }

  /** Those that are waiting, running or staged, table by table. */
  public List<SubtaskRecord> openSubtasks() {
    return openByTableId.values().stream().flatMap(open -> open.values().stream()).toList();
  }

  public Collection<SubtaskRecord> openSubtasks(String tableId) {
    return openOf(tableId).values();
  }

  public boolean hasSubtaskOf(TableSnapshot table) {
    return subtasks().stream().anyMatch(subtask -> subtask.getTableId().equals(table.id()));
  }

  /** The tables that have an open subtask. */
  public Set<String> openTableIds() {
    return openByTableId.keySet();
  }

  /** Those that ended in an error or a time-out. */
  public Collection<SubtaskRecord> failedSubtasks() {
    return failed.values();
  }

  /**
   * A finished task stays finished: follow-up work is added in the transaction that ends a subtask.
   */
  public boolean isFinished() {
    return openByTableId.isEmpty();
  }

  /** When a subtask last ended, or zero. A task without subtasks ended as it began. */
  public long lastFinishMs() {
    return subtasks().stream()
        .mapToLong(SubtaskRecord::getFinishMs)
        .max()
        .orElse(record.getCreatedMs());
  }

  /** A number above that of every task's beginning and every subtask's failure. */
  public static long nextSequence(CatalogState state) {
    return 1
        + state.tasks().stream()
            .mapToLong(task -> Math.max(task.record.getSequence(), task.lastFailureSequence))
            .max()
            .orElse(0);
  }

  TaskSnapshot with(TaskRecord changed) {
    return new TaskSnapshot(changed, subtasks, openByTableId, failed, lastFailureSequence);
  }

  TaskSnapshot with(SubtaskRecord subtask) {
    int index = subtask.getIndex();
    String tableId = subtask.getTableId();
    State state = subtask.getState();
    PMap<Integer, SubtaskRecord> open =
        state == State.WAITING || state == State.RUNNING || state == State.STAGED
            ? openOf(tableId).plus(index, subtask)
            : openOf(tableId).minus(index);
    return new TaskSnapshot(
        record,
        subtasks.plus(index, subtask),
        open.isEmpty() ? openByTableId.minus(tableId) : openByTableId.plus(tableId, open),
        state == State.TASK_ERROR || state == State.TIMED_OUT
            ? failed.plus(index, subtask)
            : failed,
        Math.max(lastFailureSequence, subtask.getFailureSequence()));
  }

  private PMap<Integer, SubtaskRecord> openOf(String tableId) {
    return openByTableId.getOrDefault(tableId, TreePMap.empty());
  }
}
