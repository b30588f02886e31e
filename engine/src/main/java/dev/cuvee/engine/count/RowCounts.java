package dev.cuvee.engine.count;

import dev.cuvee.format.InvalidInputException;
import java.util.SortedMap;
import java.util.function.ToDoubleFunction;

/**
 * A merge's rows, by cell.
 *
 * @param exact false if any figure is an estimate
 */
public record RowCounts(SortedMap<Cell, CellRows> cells, boolean exact) {
  private static final int MAX_CELLS = 100_000;

  /** Refuses more cells, or output segments, than are worth holding in memory. */
  public static void checkCells(double count) {
    if (count > MAX_CELLS) {
      throw new InvalidInputException(
          "One merge would write over %d segments, which is too many to preview; use longer buckets or fewer partitions"
              .formatted(MAX_CELLS));
    }
  }

  public double sum(ToDoubleFunction<CellRows> figure) {
    return cells.values().stream().mapToDouble(figure).sum();
  }
}
