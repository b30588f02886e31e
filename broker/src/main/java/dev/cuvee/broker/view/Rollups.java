package dev.cuvee.broker.view;

import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.time.Rounding;
import dev.cuvee.format.time.TimeRange;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What merges have made of a table that keeps answers.
 *
 * @param metrics by name, the aggregation that each metric's own column holds
 * @param tiers those of the query's segments whose rows are no longer as they were loaded
 * @param rawFromMs no row of the table from this time on has been rolled up
 * @param movesTimeBounds whether a time bound inside a rounded step is moved, and not refused
 */
public record Rollups(
    Map<String, Aggregation> metrics, List<Tier> tiers, long rawFromMs, boolean movesTimeBounds) {
  /**
   * Segments that have kept the same things, such as a table's hourly rows.
   *
   * @param folded whether a row may stand for several loaded rows
   * @param lost the columns and helpers that do not hold what they would of the loaded rows
   * @param segments their positions in the view
   * @param times the ranges of their stored times
   */
  public record Tier(
      boolean folded,
      Rounding rounding,
      Set<String> lost,
      List<Integer> segments,
      List<TimeRange> times) {}
}
