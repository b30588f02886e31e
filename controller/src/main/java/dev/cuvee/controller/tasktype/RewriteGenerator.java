package dev.cuvee.controller.tasktype;

import dev.cuvee.controller.catalog.CatalogState;
import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.catalog.Transaction;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.TaskRecord;
import java.util.List;
import java.util.function.Function;

/**
 * A task type whose subtasks rewrite each input on its own, or leave it. Its report is a {@link
 * dev.cuvee.format.merge.RewriteReport}. {@link #accept} is called once for each rewritten input,
 * as if the subtask had no other, and gets no report.
 */
public interface RewriteGenerator extends MergeGenerator {
  /** The marks of an input that was examined, or of its outputs, by which planning settles. */
  Function<SegmentRecord, List<String>> marksAfter(CatalogState state, Subtask subtask);

  /** Runs in the transaction of each plan, after its subtasks were added. */
  default void afterPlanning(Transaction tx, TaskRecord task, TableSnapshot table) {}
}
