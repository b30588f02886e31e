package dev.cuvee.controller.rewrite;

import dev.cuvee.controller.catalog.CatalogState;
import dev.cuvee.controller.rewrite.Rewrites.Goal;
import dev.cuvee.controller.tasks.RewriteGenerator;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Plans to bring segments to the table's columns, order and partitions. The catalog does not know a
 * segment's columns, so a minion looks at each once.
 */
public final class RefreshGenerator implements RewriteGenerator {
  private static final Rewrites REWRITES = new Rewrites("RefreshSegmentTask");

  @Override
  public String taskType() {
    return REWRITES.taskType();
  }

  @Override
  public void check(TableConfig table) {
    REWRITES.check(table.tasks().getOrDefault(taskType(), Map.of()));
  }

  @Override
  public Plan plan(Request request) {
    return planAdHoc(request, Map.of());
  }

  @Override
  public Plan planAdHoc(Request request, Map<String, String> taskConfigs) {
    TableConfig table = request.table().config();
    REWRITES.check(taskConfigs);
    String layout =
        List.of(
                table.segmentSchema().columns().stream()
                    .map(column -> column.type().name())
                    .toList(),
                table.sortedColumns(),
                table.segmentSchema().partitions().stream().map(Partitioning::key).toList())
            .toString();
    return REWRITES.plan(
        request,
        new Goal(
            REWRITES.mark(table, layout),
            // A hold is passed over; an unreadable segment must fail the task.
            segment -> segment.hasQuarantine() || request.table().whyWithheld(segment).isEmpty(),
            null,
            table.sortedColumns()));
  }

  @Override
  public Function<SegmentRecord, List<String>> marksAfter(CatalogState state, Subtask subtask) {
    return input -> REWRITES.marksAfter(subtask, input, earlier -> false);
  }

  @Override
  public String outputName(Subtask subtask, int sequence, SegmentSummary output) {
    return Rewrites.outputName("refreshed", subtask, sequence, output);
  }

  @Override
  public List<SegmentRecord> accept(
      Subtask subtask, List<SegmentRecord> outputs, String report, Instant now) {
    return REWRITES.accept(subtask, outputs, now);
  }
}
