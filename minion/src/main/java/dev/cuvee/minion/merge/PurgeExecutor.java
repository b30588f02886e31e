package dev.cuvee.minion.merge;

import dev.cuvee.engine.Rewrite;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.minion.task.TaskExecutor;
import java.io.IOException;
import java.util.List;

/** Examines a subtask's inputs, and fetches in full only those that it then rewrites. */
public final class PurgeExecutor implements TaskExecutor {
  @Override
  public String taskType() {
    return "PurgeTask";
  }

  @Override
  public List<String> taskTypes() {
    return List.of(taskType(), "RefreshSegmentTask");
  }

  @Override
  public void execute(TaskContext context) throws IOException {
    MergeSpec spec = MergeSpec.parse(context.payload());
    try (FetchedInputs inputs = new FetchedInputs(context)) {
      List<SegmentReader> segments = inputs.openFooters();
      Rewrite rewrite = Rewrite.examine(spec, segments, context);
      inputs.prefetch(segments, rewrite::changes, column -> true);
      context.report(Json.write(rewrite.write()));
    }
  }
}
