package dev.cuvee.controller.work.purge;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.segments.OutdatedFiles;
import dev.cuvee.controller.tasktype.TaskGenerator.Plan;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.controller.tasktype.WithheldSegments;
import dev.cuvee.controller.work.purge.BatchedRewriteGenerator.Goal;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.Settings;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.eclipse.jetty.server.Request;

/**
 * Plans to bring segments to the table's columns, order and partitions, and to the newest format.
 * The catalog does not know a segment's order, so a minion looks at each once.
 */
public final class RefreshGenerator extends BatchedRewriteGenerator {

  private static final String UPGRADE_ONLY = "upgradeOnly";

  public RefreshGenerator() {
    super("RefreshSegmentTask", "refreshed");
  }

  @Override
  public void check(TableConfig table) {
    checkKeys(table.tasks().getOrDefault(taskType(), Map.of()), UPGRADE_ONLY);
  }

  @Override
  public Plan planAdHoc(Request request, Map<String, String> taskConfigs) {
    TableConfig table = request.table().config();
    checkKeys(taskConfigs, UPGRADE_ONLY);
    boolean upgradesOnly =
        new Settings(
                taskConfigs.isEmpty()
                    ? table.tasks().getOrDefault(taskType(), Map.of())
                    : taskConfigs)
            .flag(UPGRADE_ONLY, false);
    String layout =
        List.of(
                SegmentWriter.FORMAT,
                table.segmentSchema().columns().stream()
                    .map(column -> column.type().name())
                    .toList(),
                table.sortedColumns(),
                table.segmentSchema().partitions().stream().map(Partitioning::key).toList())
            .toString();
    OutdatedFiles outdated = new OutdatedFiles(Optional.of(table));
    return plan(
        request,
        new Goal(
            mark(table, layout),
            // A segment that an undo holds is skipped, but a quarantined one must fail the task.
            segment ->
                (!upgradesOnly || outdated.reason(segment).isPresent())
                    && (segment.hasQuarantine()
                        || WithheldSegments.reason(request.table(), segment).isEmpty()),
            null,
            table.sortedColumns()));
  }

  @Override
  public Function<SegmentRecord, List<String>> marksAfter(CatalogState state, Subtask subtask) {
    return input -> marksAfter(subtask, input, earlier -> false);
  }
}
