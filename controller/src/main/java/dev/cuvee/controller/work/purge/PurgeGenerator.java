package dev.cuvee.controller.work.purge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.tasktype.TaskGenerator.Plan;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.controller.work.purge.BatchedRewriteGenerator.Goal;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.filter.SqlFilter;
import dev.cuvee.format.merge.Loss;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.eclipse.jetty.server.Request;

/** Plans the deletion of the rows that match a condition. */
public final class PurgeGenerator extends BatchedRewriteGenerator {
  static final String TASK_TYPE = "PurgeTask";
  private static final String WHERE = "where";
  private static final String ERASE = "erase";

  public PurgeGenerator() {
    super(TASK_TYPE, "purged");
  }

  /** Rows must be deleted even from segments that an undo holds. */
  @Override
  public boolean takesWithheld() {
    return true;
  }

  @Override
  public void check(TableConfig table) {
    String unused = keptRows(table, table.configuredMetrics(), settings(table, Map.of()));
  }

  /** The stored config would delete the rows again after an undo, so it need not block one. */
  @Override
  public Plan plan(Request request) {
    return plan(request, Map.of(), /* blockUndo= */ false);
  }

  /** Blocks any undo, since replaced segments may hold matching rows even if no live one does. */
  @Override
  public Plan planAdHoc(Request request, Map<String, String> taskConfigs) {
    return plan(request, taskConfigs, /* blockUndo= */ true);
  }

  private Plan plan(Request request, Map<String, String> taskConfigs, boolean blockUndo) {
    TableConfig table = request.table().config();
    Map<String, String> settings = settings(table, taskConfigs);
    String keptRows = keptRows(table, TableMetrics.of(request.table()), settings);
    refuseMetricsOfFoldedRows(request.table(), keptRows);
    RowFilter kept = RowFilter.parse(keptRows, table.segmentSchema());
    CatalogFacts facts = new CatalogFacts(table);
    return plan(
            request,
            new Goal(
                markOf(table, settings),
                segment -> !kept.matchesAll(column -> facts.of(segment, column)),
                keptRows,
                List.of()))
        .with(new Replaced(blockUndo, Boolean.parseBoolean(settings.get(ERASE))));
  }

  private static Map<String, String> settings(TableConfig table, Map<String, String> taskConfigs) {
    return taskConfigs.isEmpty() ? table.tasks().getOrDefault(TASK_TYPE, Map.of()) : taskConfigs;
  }

  private String markOf(TableConfig table, Map<String, String> settings) {
    return mark(table, settings.getOrDefault(WHERE, ""));
  }

  /** Such a condition would see sums, and delete loaded rows that do not meet it. */
  private static void refuseMetricsOfFoldedRows(TableSnapshot table, String keptRows) {
    SegmentSchema schema = table.config().segmentSchema();
    for (String column : RowFilter.parse(keptRows, schema).columns()) {
      if (schema.metrics().contains(column)
          && TableMetrics.losses(table).values().stream().anyMatch(Loss::folded)) {
        throw new InvalidInputException(
            "where: a rollup has not kept the single values of the metric '%s'; choose rows by their dimensions or time"
                .formatted(column));
      }
    }
  }

  /** Checks the settings, and returns the filter for the rows that stay. */
  private String keptRows(TableConfig table, Metrics metrics, Map<String, String> settings) {
    checkKeys(settings, WHERE, ERASE);
    if (!settings.getOrDefault(ERASE, "false").matches("(?i)true|false")) {
      throw new InvalidInputException(
          "erase is '%s'; use true or false".formatted(settings.get(ERASE)));
    }
    String where = settings.getOrDefault(WHERE, "").strip();
    if (where.isEmpty()) {
      throw new InvalidInputException(
          "PurgeTask needs 'where', the condition of the rows to delete, such as userId = 'u42'");
    }
    JsonNode deleted =
        where.startsWith("{")
            ? JsonSection.parse(where, WHERE).node()
            : SqlFilter.translate(WHERE, where, table.segmentSchema());
    String kept = SqlFilter.allBut(deleted).toString();

    for (String column : RowFilter.parse(kept, table.segmentSchema()).columns()) {
      if (metrics.get(column).countsRows()) {
        throw new InvalidInputException(
            "where: '%s' is a count, which queries show otherwise than it is stored"
                .formatted(column));
      }
    }
    return kept;
  }

  /**
   * Keeps the marks of the stored config and of running purges, which would otherwise start over.
   */
  @Override
  public Function<SegmentRecord, List<String>> marksAfter(CatalogState state, Subtask subtask) {
    TableConfig table = subtask.table().config();
    Set<String> wanted = new HashSet<>();
    wanted.add(markOf(table, settings(table, Map.of())));
    for (TaskSnapshot task : state.openTasks()) {
      if (task.type().equals(TASK_TYPE) && task.openTableIds().contains(subtask.table().id())) {
        wanted.add(markOf(table, task.record().getConfigsMap()));
      }
    }
    return input -> marksAfter(subtask, input, wanted::contains);
  }
}
