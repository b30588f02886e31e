package dev.cuvee.controller.tasktype;

import static com.google.common.base.Preconditions.checkState;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableChange;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.RewriteReport;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A task type whose subtasks rewrite each input on its own, or leave it. Its report is a {@link
 * dev.cuvee.format.merge.RewriteReport}. {@link #accept} is called once for each rewritten input,
 * as if the subtask had no other, and gets no report.
 */
public interface RewriteGenerator extends MergeGenerator {
  /**
   * The {@code examined} marks to put on an input that stays, or on the outputs of one that was
   * rewritten. They tell the next plan that the segment needs nothing more.
   */
  Function<SegmentRecord, List<String>> marksAfter(CatalogState state, Subtask subtask);

  @Override
  default List<PlannedSubtask> merges(PlannedSubtask subtask) {
    return subtask.inputs().stream()
        .map(
            input ->
                new PlannedSubtask(
                    List.of(input), subtask.payload(), subtask.configs(), 1, subtask.label()))
        .toList();
  }

  @Override
  default Commit commit(
      CatalogState state,
      Subtask subtask,
      List<SegmentRecord> outputs,
      String reportJson,
      Instant now) {
    RewriteReport report = Json.read(reportJson, RewriteReport.class);
    List<PlannedSubtask> merges = merges(subtask.plan());
    checkState(report.outputsByInput().size() == merges.size(), "The report misses an input");
    Function<SegmentRecord, List<String>> marksAfter = marksAfter(state, subtask);
    List<SegmentRecord> replaced = new ArrayList<>();
    List<SegmentRecord> accepted = new ArrayList<>();
    List<SegmentRecord> unchanged = new ArrayList<>();
    for (int i = 0; i < merges.size(); i++) {
      SegmentRecord input = merges.get(i).inputs().get(0);
      List<String> marks = marksAfter.apply(input);
      int count = report.outputsByInput().get(i);
      if (count == RewriteReport.UNCHANGED) {
        unchanged.add(withMarks(input, marks));
      } else {
        replaced.add(input);
        List<SegmentRecord> own = outputs.subList(accepted.size(), accepted.size() + count);
        accept(new Subtask(subtask.table(), merges.get(i)), own, "", now)
            .forEach(output -> accepted.add(withMarks(output, marks)));
      }
    }
    long deleted = report.merge().dropped().rows();
    return new Commit(
        new TableChange(
            SegmentSwap.replace(replaced, accepted), unchanged, List.of(), List.of(), deleted > 0),
        new Proof.Merged(MergeGenerator.spec(subtask.plan()), report.merge()),
        Commit.SUCCEEDED,
        Map.of(
            "segmentsExamined", (long) merges.size(),
            "segmentsReplaced", (long) replaced.size(),
            "segmentsWritten", (long) accepted.size(),
            "rowsDeleted", deleted));
  }

  private static SegmentRecord withMarks(SegmentRecord segment, List<String> marks) {
    return segment.toBuilder().clearExamined().addAllExamined(marks).build();
  }
}
