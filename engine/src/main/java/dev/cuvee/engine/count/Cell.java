package dev.cuvee.engine.count;

import com.google.common.collect.Comparators;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.time.TimeGrain;
import java.util.Comparator;
import java.util.List;

/**
 * Rows that a merge may put in one segment: a half-open span of time, and a partition.
 *
 * @param partitions an id for each of the layout's partitionings
 */
public record Cell(long startMs, long endMs, List<Integer> partitions) implements Comparable<Cell> {
  private static final Comparator<Cell> ORDER =
      Comparator.comparingLong(Cell::startMs)
          .thenComparing(
              Cell::partitions, Comparators.lexicographical(Comparator.<Integer>naturalOrder()));

  /** The cell of a row whose time is already rounded. */
  public static Cell at(OutputLayout layout, long millis, List<Integer> partitions) {
    TimeGrain bucket = layout.bucket();
    long startMs = bucket == null ? Long.MIN_VALUE : bucket.floor(millis);
    long endMs = bucket == null ? Long.MAX_VALUE : bucket.next(millis);
    for (long border : layout.borders()) {
      if (border <= millis) {
        startMs = Math.max(startMs, border);
      } else {
        endMs = Math.min(endMs, border);
      }
    }
    return new Cell(startMs, endMs, partitions);
  }

  @Override
  public int compareTo(Cell other) {
    return ORDER.compare(this, other);
  }
}
