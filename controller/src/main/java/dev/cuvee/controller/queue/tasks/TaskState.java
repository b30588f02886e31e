package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.proto.SubtaskRecord.State;

/** A task's state, in Pinot's words. It follows from the subtasks and is not stored. */
public enum TaskState {
  NOT_STARTED,
  IN_PROGRESS,
  /** It is unfinished, and its type's queue is stopped. */
  STOPPED,
  /** All its work was done. */
  COMPLETED,
  FAILED,
  TIMED_OUT,
  ABORTED;

  public static TaskState of(CatalogState state, TaskSnapshot task) {
    if (!task.isFinished()) {
      if (state.isStopped(task.type())) {
        return STOPPED;
      }
      return task.subtasks().stream().anyMatch(subtask -> subtask.getAttempt() > 0)
          ? IN_PROGRESS
          : NOT_STARTED;
    } else if (has(task, State.TASK_ABORTED)) {
      return ABORTED;
    } else if (task.record().getPlanningErrorsCount() > 0 || has(task, State.TASK_ERROR)) {
      return FAILED;
    }
    return has(task, State.TIMED_OUT) ? TIMED_OUT : COMPLETED;
  }

  private static boolean has(TaskSnapshot task, State state) {
    return task.subtasks().stream().anyMatch(subtask -> subtask.getState() == state);
  }
}
