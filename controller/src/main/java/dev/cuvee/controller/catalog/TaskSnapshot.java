package dev.cuvee.controller.catalog;

import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.TaskRecord;
import java.util.Collection;
import java.util.Optional;
import org.pcollections.PMap;
import org.pcollections.TreePMap;

/** A task and its subtasks at one moment. Subtasks are listed by index. */
public final class TaskSnapshot {
  static final TaskSnapshot EMPTY =
      new TaskSnapshot(TaskRecord.getDefaultInstance(), TreePMap.empty(), TreePMap.empty());

  private final TaskRecord record;
  private final PMap<Integer, SubtaskRecord> subtasks;
  private final PMap<Integer, SubtaskRecord> open;

  private TaskSnapshot(
      TaskRecord record, PMap<Integer, SubtaskRecord> subtasks, PMap<Integer, SubtaskRecord> open) {
    this.record = record;
    this.subtasks = subtasks;
    this.open = open;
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

  /** Those that are waiting or running. */
  public Collection<SubtaskRecord> openSubtasks() {
    return open.values();
  }

  /** Follow-up work is added in the transaction that ends a subtask, so this is final. */
  public boolean isFinished() {
    return open.isEmpty();
  }

  TaskSnapshot with(TaskRecord changed) {
    return new TaskSnapshot(changed, subtasks, open);
  }

  TaskSnapshot with(SubtaskRecord subtask) {
    int index = subtask.getIndex();
    boolean isOpen =
        subtask.getState() == SubtaskRecord.State.WAITING
            || subtask.getState() == SubtaskRecord.State.RUNNING;
    return new TaskSnapshot(
        record,
        subtasks.plus(index, subtask),
        isOpen ? open.plus(index, subtask) : open.minus(index));
  }
}
