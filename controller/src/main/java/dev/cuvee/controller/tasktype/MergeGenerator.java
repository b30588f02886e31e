package dev.cuvee.controller.tasktype;

import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.proto.SegmentRecord;
import java.util.Comparator;
import java.util.List;

/**
 * A task type that runs the merge engine, and so may fold or drop rows. Its payload is a {@link
 * MergeSpec} and its report a {@link MergeReport}, both in JSON. The queue checks the outputs'
 * ledgers against them.
 */
public interface MergeGenerator extends TaskGenerator {
  /** The key under which a subtask's config shows its level, if the type has levels. */
  String LEVEL = "mergeLevel";

  static MergeSpec spec(PlannedSubtask plan) {
    return ParsedSpecs.of(plan.payload());
  }

  @Override
  default Proof proof(Subtask subtask, String report) {
    return new Proof.Merged(spec(subtask.plan()), Json.read(report, MergeReport.class));
  }

  /** Warns if many rows with one key have filled a segment well past its target size. */
  @Override
  default String outcome(Subtask subtask, List<SegmentRecord> accepted) {
    Sharding sharding = spec(subtask.plan()).layout().sharding();
    if (sharding == null || sharding.shards() != null) {
      return Commit.SUCCEEDED;
    }
    long target = sharding.targetRows();
    return accepted.stream()
        .max(Comparator.comparingLong(SegmentRecord::getRows))
        .filter(largest -> largest.getRows() - target >= Math.max(1, target / 2))
        .map(
            largest ->
                ("Succeeded, but %s has %s rows against a target of %s: many rows share their"
                        + " partitionDimensions. A further dimension would spread them")
                    .formatted(largest.getName(), largest.getRows(), target))
        .orElse(Commit.SUCCEEDED);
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
