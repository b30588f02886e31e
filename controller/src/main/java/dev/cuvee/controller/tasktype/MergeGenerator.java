package dev.cuvee.controller.tasktype;

import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import java.util.List;

/**
 * A task type that runs the merge engine, and so may fold or drop rows. Its payload is a {@link
 * MergeSpec} and its report a {@link MergeReport}, both in JSON. The queue checks the outputs'
 * ledgers against them before it calls {@link #accept}.
 */
public interface MergeGenerator extends TaskGenerator {
  /** The key of a subtask's config that names its level, if the type has levels. */
  String LEVEL = "mergeLevel";

  /** A plan for a preview, and the buckets that it passes over. */
  record Forecast(Plan plan, List<Waiting> waiting) {}

  static MergeSpec spec(PlannedSubtask plan) {
    return ParsedSpecs.of(plan.payload());
  }

  /**
   * Like {@link #plan}, but free of any limit on parallel work, so that a preview needs few plans.
   */
  default Forecast forecast(Request request) {
    return new Forecast(plan(request), List.of());
  }

  @Override
  default String joinReports(List<String> reports) {
    return Json.write(
        reports.stream()
            .map(report -> Json.read(report, MergeReport.class))
            .reduce(MergeReport.NONE, MergeReport::plus));
  }
}
