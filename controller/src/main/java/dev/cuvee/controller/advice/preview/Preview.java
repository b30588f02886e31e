package dev.cuvee.controller.advice.preview;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.cuvee.controller.tasktype.Waiting;
import dev.cuvee.format.merge.MergeType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state in which one task would leave a table.
 *
 * @param total counts each live segment once, however many levels it would pass
 * @param notes how far the figures hold, and what else the reader should know
 */
public record Preview(
    String tableName,
    String taskType,
    @JsonUnwrapped TableSize table,
    int subtasks,
    @JsonUnwrapped Figures total,
    List<Loss> losses,
    Questions questions,
    @JsonUnwrapped Listings listings,
    List<String> notes) {

  /** The table before the task. */
  public record TableSize(long tableSegments, long tableRows, long tableBytes) {}

  /**
   * The buckets that the task would leave, and the stretches of buckets that would still wait for a
   * merge. The lists may be cut short; the counts are of all.
   */
  public record Listings(
      int bucketCount, List<Bucket> buckets, int waitingCount, List<Waiting> waiting) {}

  /**
   * What goes in and comes out. The estimates are null for a task type that does not merge.
   *
   * @param exact whether {@code estimatedOutputRows} is a count
   */
  public record Figures(
      long inputSegments,
      long inputRows,
      long inputBytes,
      @Nullable Long estimatedOutputSegments,
      @Nullable Long estimatedOutputRows,
      @Nullable Long estimatedOutputBytes,
      boolean exact) {}

  /**
   * A bucket of the last level that its rows reach. A segment that spans several counts in the
   * first, and its rows and bytes count where they go.
   *
   * @param level empty for a task type without levels
   * @param endMs exclusive
   */
  public record Bucket(String level, long startMs, long endMs, @JsonUnwrapped Figures figures) {}

  /**
   * The detail that one level destroys.
   *
   * @param roundedTo null if times stay as they are
   * @param aggregations by metric; empty unless rows are rolled up
   * @param filter the Druid filter that a row must match to stay, or null
   * @param description all of this in sentences
   */
  public record Loss(
      String level,
      MergeType mergeType,
      @Nullable String roundedTo,
      List<String> erasedColumns,
      Map<String, String> aggregations,
      @Nullable String filter,
      @JsonUnwrapped LostRows rows,
      List<String> description) {}

  /**
   * How many rows one level loses.
   *
   * @param inputRows the rows that reach the level
   * @param foldedRows those that a rollup folds into others
   * @param duplicateRows those that a dedup drops
   * @param filteredRows those that the filter drops
   */
  public record LostRows(long inputRows, long foldedRows, long duplicateRows, long filteredRows) {}
}
