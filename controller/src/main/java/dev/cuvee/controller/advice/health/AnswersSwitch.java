package dev.cuvee.controller.advice.health;

import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.table.MergeRollupConfig;
import java.util.Map;

/** The advice to keep answers, for a table whose rollups change them. */
final class AnswersSwitch {
  static final String KEY = "keepAnswers";

  private AnswersSwitch() {}

  /** An owner who has set the key to false has decided, and is not asked again. */
  static boolean isOfferedTo(TableSnapshot table) {
    Map<String, String> keys =
        table.config().tasks().getOrDefault(MergeRollupConfig.TASK_TYPE, Map.of());
    return keys.getOrDefault(KEY, "").isBlank() && (hasRollupLevel(table) || hasRolledUp(table));
  }

  static String advice(TableSnapshot table) {
    return "The table's rollups change answers such as count(*) and avg without a word. With"
        + " keepAnswers=true, a query gets the answer of the loaded rows, or is refused."
        + (hasRolledUp(table)
            ? " Rows that are already rolled up will answer only what they kept."
            : "")
        + " Set keepAnswers=false to end this advice.";
  }

  private static boolean hasRollupLevel(TableSnapshot table) {
    return table.config().mergeRollup().orElse(MergeRollupConfig.NONE).levels().stream()
        .anyMatch(level -> level.spec().type() == MergeType.ROLLUP);
  }

  private static boolean hasRolledUp(TableSnapshot table) {
    return table.liveSegments().stream().anyMatch(TableMetrics::isKnownRolledUp);
  }
}
