package dev.cuvee.controller.simulation;

import dev.cuvee.format.time.Interval;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;

/**
 * A stored row. Each uploaded row has one bit of its own as its metric, so a rolled-up row's sum
 * says exactly which rows it stands for, and any set of rows is a {@code long}.
 */
record Row(long timeMs, int user, long bits) {
  static long bitsOf(List<Row> rows) {
    long bits = 0;
    for (Row row : rows) {
      bits |= row.bits();
    }
    return bits;
  }

  boolean isIn(Interval interval) {
    return interval.startMs() <= timeMs && timeMs < interval.endMs();
  }

  @Override
  public String toString() {
    return Instant.ofEpochMilli(timeMs) + " visitor " + user + " " + numbers(bits);
  }

  /** Prints as the rows' numbers. */
  static BitSet numbers(long bits) {
    return BitSet.valueOf(new long[] {bits});
  }
}
