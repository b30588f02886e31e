package dev.cuvee.format.column;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parquet's levels for those rows of a multi-value column that their values alone do not describe,
 * such as an empty list or one with a null in it. A row's levels are two bytes for each of its
 * slots: the repetition and the definition. So {@code [1, null]} has the one value 1, and the
 * levels {@code 0 3 1 2}. Rows may share an array, which is never changed.
 */
public final class RowLevels {
  /** The definition of a value in a segment's list. */
  public static final byte LIST_VALUE = 3;

  private static final byte LIST_NULL = 2;
  private static final byte[] EMPTY_LIST = {0, 1};

  /** About what an array and the reference to it take. */
  private static final int BYTES_PER_ROW = 24;

  private byte[] @Nullable [] byRow = new byte[0][];
  private int end;
  private long bytes;

  RowLevels() {}

  /** The levels of a segment's list, or null if it needs none. */
  public static byte @Nullable [] ofList(int length, BitSet nulls) {
    if (nulls.isEmpty()) {
      return length == 0 ? EMPTY_LIST : null;
    }
    byte[] levels = new byte[2 * length];
    for (int slot = 0; slot < length; slot++) {
      levels[2 * slot] = (byte) Math.min(slot, 1);
      levels[2 * slot + 1] = nulls.get(slot) ? LIST_NULL : LIST_VALUE;
    }
    return levels;
  }

  /** Whether a segment's list has a null in it. */
  public static boolean holdNull(byte @Nullable [] levels) {
    return levels != null && levels[1] >= LIST_NULL;
  }

  /** The elements of a segment's list, given its values in order. */
  public static <T> List<@Nullable T> withNulls(List<T> values, byte @Nullable [] levels) {
    List<@Nullable T> elements = new ArrayList<>();
    Iterator<T> rest = values.iterator();
    for (int at = 1; levels != null && at < levels.length && levels[at] >= LIST_NULL; at += 2) {
      elements.add(levels[at] == LIST_NULL ? null : rest.next());
    }
    rest.forEachRemaining(elements::add);
    return elements;
  }

  byte @Nullable [] get(int row) {
    return row < end ? byRow[row] : null;
  }

  void set(int row, byte @Nullable [] levels) {
    if (levels == null && row >= end) {
      return;
    }
    if (row >= byRow.length) {
      byRow = Arrays.copyOf(byRow, Capacity.grow(byRow.length, row + 1L));
    }
    bytes += size(levels) - size(byRow[row]);
    byRow[row] = levels;
    end = Math.max(end, row + 1);
  }

  void truncate(int rows) {
    for (; end > rows; end--) {
      set(end - 1, null);
    }
  }

  /** Each slot counts as a value, since it takes that room while it is encoded. */
  private static long size(byte @Nullable [] levels) {
    return levels == null ? 0 : BYTES_PER_ROW + 4L * levels.length;
  }

  long usedBytes() {
    return bytes;
  }
}
