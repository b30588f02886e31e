package dev.cuvee.engine.rows;

import java.util.Arrays;

/**
 * A number's place in a row: {@code width} bits of a word, which hold its distance from {@code
 * base}. A number that is the same in all rows has no bits.
 */
public record Bits(int word, int shift, int width, long base) {
  public static Bits constant(long value) {
    return new Bits(0, 0, 0, value);
  }

  private long mask() {
    return width == Long.SIZE ? -1 : (1L << width) - 1;
  }

  /** Stores the values in rows whose {@link RowShape#sharedWords shared words} were zeroed. */
  public void put(long[] values, int count, Rows rows, int firstRow) {
    long seen = 0;
    if (width == 0) {
      for (int i = 0; i < count; i++) {
        seen |= values[i] - base;
      }
    } else if (width == Long.SIZE && base == 0) {
      System.arraycopy(values, 0, rows.word(word), firstRow, count);
    } else {
      long[] words = rows.word(word);
      for (int i = 0; i < count; i++) {
        long distance = values[i] - base;
        seen |= distance;
        words[firstRow + i] |= distance << shift;
      }
    }
    checkFit(seen, mask());
  }

  /** A value with bits outside its mask would silently be cut, or corrupt its neighbour. */
  public static void checkFit(long seen, long mask) {
    if ((seen & ~mask) != 0) {
      throw new IllegalStateException("A segment holds a value outside the range in its footer");
    }
  }

  public void get(Rows rows, int from, int to, long[] values, int first) {
    if (width == 0) {
      Arrays.fill(values, first, first + to - from, base);
      return;
    }
    long[] words = rows.word(word);
    if (width == Long.SIZE && base == 0) {
      System.arraycopy(words, from, values, first, to - from);
      return;
    }
    long mask = mask();
    for (int i = 0; i < to - from; i++) {
      values[first + i] = ((words[from + i] >>> shift) & mask) + base;
    }
  }

  public long get(Rows rows, int row) {
    return width == 0 ? base : ((rows.word(word)[row] >>> shift) & mask()) + base;
  }
}
