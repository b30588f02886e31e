package dev.cuvee.engine.rows;

import java.util.Arrays;

/** Sorts numbers that are not negative by a span of their bits, least significant digit first. */
final class RadixSort {
  /** Below this, clearing the counts costs more than comparing. */
  private static final int FEWEST = 192;

  private static final int WIDEST_DIGIT = 11;

  private final int[] counts = new int[1 << WIDEST_DIGIT];
  private long[] spare = new long[0];

  /**
   * The numbers have no bits above the span, and are already in order of the bits below it.
   *
   * @return the array that now holds them, which may be another
   */
  long[] sort(long[] numbers, int count, int lowestBit, int bitCount) {
    if (count < FEWEST) {
      Arrays.sort(numbers, 0, count);
      return numbers;
    }
    if (spare.length < count) {
      spare = new long[numbers.length];
    }
    int widest = count < 4096 ? 8 : WIDEST_DIGIT;
    int passes = (bitCount + widest - 1) / widest;
    int digitBits = (bitCount + passes - 1) / passes;
    long[] from = numbers;
    long[] to = spare;
    for (int pass = 0; pass < passes; pass++) {
      if (distribute(from, to, count, lowestBit + pass * digitBits, (1 << digitBits) - 1)) {
        long[] emptied = from;
        from = to;
        to = emptied;
      }
    }
    return from;
  }

  /** Returns false, and moves nothing, if all have the same digit. */
  private boolean distribute(long[] from, long[] to, int count, int shift, int mask) {
    int[] next = counts;
    Arrays.fill(next, 0, mask + 1, 0);
    for (int i = 0; i < count; i++) {
      next[(int) (from[i] >>> shift) & mask]++;
    }
    if (next[(int) (from[0] >>> shift) & mask] == count) {
      return false;
    }
    for (int digit = 0, start = 0; digit <= mask; digit++) {
      int size = next[digit];
      next[digit] = start;
      start += size;
    }
    for (int i = 0; i < count; i++) {
      long number = from[i];
      to[next[(int) (number >>> shift) & mask]++] = number;
    }
    return true;
  }
}
