package dev.cuvee.controller.tasktype;

import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import java.util.List;

/**
 * A task type that runs the merge engine, and so may fold or drop rows. Its payload is a {@link
 * MergeSpec} and its report a {@link MergeReport}, both in JSON. The queue checks the outputs'
 * ledgers against them.
 */
public interface MergeGenerator extends TaskGenerator {
  /** The key of a subtask's config that names its level, if the type has levels. */
  String LEVEL = "mergeLevel";

  static MergeSpec spec(PlannedSubtask plan) {
    return ParsedSpecs.of(plan.payload());
  }

  @Override
  default Proof proof(Subtask subtask, String report) {
    return new Proof.Merged(spec(subtask.plan()), Json.read(report, MergeReport.class));
  }

  @Override
  default List<PlannedSubtask> merges(PlannedSubtask subtask) {
    return List.of(subtask);
  }

  @Override
  default String joinReports(List<String> reports) {
    return Json.write(
        reports.stream()
            .map(report -> Json.read(report, MergeReport.class))
            .reduce(MergeReport.NONE, MergeReport::plus));
  }
}
