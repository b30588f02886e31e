package dev.cuvee.minion.merge;

import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.minion.task.TaskExecutor;
import java.io.IOException;

/** A refresh differs from a purge only in its spec. */
public final class RefreshExecutor implements TaskExecutor {
  @Override
  public String taskType() {
    return "RefreshSegmentTask";
  }

  @Override
  public void execute(TaskContext context) throws IOException {
    new PurgeExecutor().execute(context);
  }
}
