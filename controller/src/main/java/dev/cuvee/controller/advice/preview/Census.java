package dev.cuvee.controller.advice.preview;

import dev.cuvee.format.InvalidInputException;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/** A merge's rows, by cell. */
final class Census {
  static final int MAX_CELLS = 100_000;

  /** The rows of one cell. */
  static final class Count {
    /** The rows that come, to which the other two relate. */
    double arriving;

    double filtered;
    double written;
    long firstMs = Long.MAX_VALUE;
    long lastMs = Long.MIN_VALUE;

    void cover(long fromMs, long throughMs) {
      firstMs = Math.min(firstMs, fromMs);
      lastMs = Math.max(lastMs, throughMs);
    }
  }

  final SortedMap<Cell, Count> cells = new TreeMap<>();
  boolean exact = true;

  Count of(Cell cell) {
    checkCells(cells.size());
    return cells.computeIfAbsent(cell, unused -> new Count());
  }

  static void checkCells(double count) {
    if (count > MAX_CELLS) {
      throw new InvalidInputException(
          "One merge would write over %d segments, which is too many to preview; use longer buckets or fewer partitions"
              .formatted(MAX_CELLS));
    }
  }

  double sum(ToDoubleFunction<Count> figure) {
    return cells.values().stream().mapToDouble(figure).sum();
  }

  /** Divides a total among the cells, in their order. */
  long[] apportion(long total, ToDoubleFunction<Count> weight) {
    return Volume.apportion(total, cells.values().stream().mapToDouble(weight).toArray());
  }
}
