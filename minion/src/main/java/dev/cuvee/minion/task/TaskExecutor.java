package dev.cuvee.minion.task;

import java.io.IOException;
import java.util.List;

/**
 * The minion's half of a task type, found through {@link java.util.ServiceLoader}. One instance
 * serves all slots at once.
 */
public interface TaskExecutor {
  /** The name in table configs, such as {@code MergeRollupTask}. */
  String taskType();

  /** All the types that it runs, if several differ only in how they are planned. */
  default List<String> taskTypes() {
    return List.of(taskType());
  }

  /**
   * Does one attempt. On return, the outputs replace all the inputs in one commit; on any exception
   * nothing changes. An {@link dev.cuvee.format.InvalidInputException} fails the subtask for good;
   * after any other it is tried again. No work may be left running on the shared threads.
   */
  void execute(TaskContext context) throws IOException;
}
