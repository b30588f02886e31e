package dev.cuvee.controller.tasks;

import dev.cuvee.controller.catalog.TaskSnapshot;
import dev.cuvee.proto.SubtaskRecord;

/** A task's state, in Pinot's words. It follows from the subtasks and is not stored. */
public enum TaskState {
  NOT_STARTED,
  IN_PROGRESS,
  /** All its work was done. */
  COMPLETED,
  FAILED;

  public static TaskState of(TaskSnapshot task) {
    if (!task.isFinished()) {
      return task.subtasks().stream().anyMatch(subtask -> subtask.getAttempt() > 0)
          ? IN_PROGRESS
          : NOT_STARTED;
    }
    boolean failed =
        task.record().getPlanningErrorsCount() > 0
            || task.subtasks().stream()
                .anyMatch(subtask -> subtask.getState() == SubtaskRecord.State.TASK_ERROR);
    return failed ? FAILED : COMPLETED;
  }
}
