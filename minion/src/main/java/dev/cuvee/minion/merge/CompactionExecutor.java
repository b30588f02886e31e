package dev.cuvee.minion.merge;

import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.minion.task.TaskExecutor;
import java.io.IOException;

/** A compaction differs from MergeRollupTask only in how it is planned. */
public final class CompactionExecutor implements TaskExecutor {
  @Override
  public String taskType() {
    return "CompactionTask";
  }

  @Override
  public void execute(TaskContext context) throws IOException {
    new MergeRollupExecutor().execute(context);
  }
}
