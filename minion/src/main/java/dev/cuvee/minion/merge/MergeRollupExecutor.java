package dev.cuvee.minion.merge;

import dev.cuvee.engine.InputOpener;
import dev.cuvee.engine.MergeEngine;
import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.minion.task.TaskExecutor;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** Merges a subtask's inputs as its {@link MergeSpec} says, while they are still arriving. */
public final class MergeRollupExecutor implements TaskExecutor {
  @Override
  public String taskType() {
    return "MergeRollupTask";
  }

  @Override
  public List<String> taskTypes() {
    return List.of(taskType(), "CompactionTask");
  }

  @Override
  public void execute(TaskContext context) throws IOException {
    MergeSpec spec = MergeSpec.parse(context.payload());
    try (FetchedInputs inputs = new FetchedInputs(context);
        InputOpener opener = new InputOpener(spec, context)) {
      Set<String> unread = MergeInput.unread(spec);
      List<SegmentReader> segments = inputs.open(opener, column -> !unread.contains(column));
      MergeReport report = MergeEngine.DEFAULT.merge(spec, segments, context);
      long rows = context.inputs().stream().mapToLong(SegmentRecord::getRows).sum();
      if (report.leavesInputs(spec, rows)) {
        inputs.copyToOutputs();
      }
      context.report(Json.write(report));
    }
  }
}
