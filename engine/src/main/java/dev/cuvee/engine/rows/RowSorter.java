package dev.cuvee.engine.rows;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.Capacity;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * Finds the stable order of rows by a key of any width. It sorts by as many leading bits as fit in
 * one long beside a row number, then goes on only within the stretches that are still tied. So the
 * later parts of a wide key, such as a long unique string, are seldom looked at.
 *
 * <p>One thread at a time may use it, and its arrays are reused by the next sort.
 */
public final class RowSorter {
  private static final int MOST_INSERTED = 10;
  private static final int PREFIX_BYTES = 7;

  /** Positions whose keys are equal before a part, and before {@code depth} bytes within it. */
  private record Stretch(int from, int to, int part, int depth) {}

  private final RadixSort radix = new RadixSort();
  private final Deque<Stretch> unsorted = new ArrayDeque<>();
  private Rows rows = new Rows(RowShape.ONE_STRING);
  private int[] key = new int[0];
  private int[] order = new int[0];
  private long[] numbers = new long[0];
  private byte[] tied = new byte[0];
  private int rowBits;

  /** Returns each position's row. The array may be longer than the rows. */
  public int[] sort(Rows toSort) {
    int count = toSort.count();
    if (order.length < count) {
      int capacity = Capacity.grow(order.length, count);
      order = new int[capacity];
      numbers = new long[capacity];
      tied = new byte[capacity];
    }
    rows = toSort;
    key = toSort.shape().key().toArray();
    rowBits = Integer.SIZE - Integer.numberOfLeadingZeros(count);
    for (int row = 0; row < count; row++) {
      order[row] = row;
    }
    Arrays.fill(tied, 0, count, (byte) 0);
    refine(0, count, 0, 0);
    while (!unsorted.isEmpty()) {
      sort(unsorted.pop());
    }
    return order;
  }

  /** After a sort: 1 at each position whose key equals the one before, else 0. */
  public byte[] tied() {
    return tied;
  }

  private void refine(int from, int to, int part, int depth) {
    if (to - from < 2) {
      return;
    }
    if (part == key.length) {
      Arrays.fill(tied, from + 1, to, (byte) 1);
    } else if (to - from <= MOST_INSERTED) {
      insertionSort(from, to, part);
    } else {
      unsorted.push(new Stretch(from, to, part, depth));
    }
  }

  private void sort(Stretch stretch) {
    int from = stretch.from;
    int count = stretch.to - from;
    boolean isWord = key[stretch.part] >= 0;
    long varying = load(stretch);
    if (varying == 0) {
      boolean goesOn = !isWord && (numbers[0] & 0xff) == PREFIX_BYTES;
      refine(
          from,
          stretch.to,
          goesOn ? stretch.part : stretch.part + 1,
          goesOn ? stretch.depth + PREFIX_BYTES : 0);
      return;
    }
    int top = Long.SIZE - Long.numberOfLeadingZeros(varying);
    int bottom = Long.numberOfTrailingZeros(varying);
    int taken = Math.min(top - bottom, Long.SIZE - 1 - rowBits);
    boolean inOrder = joinWithRows(from, count, top - taken, taken);
    long[] sorted = inOrder ? numbers : radix.sort(numbers, count, rowBits, taken);
    int rowMask = (1 << rowBits) - 1;
    for (int i = 0; i < count; i++) {
      order[from + i] = (int) sorted[i] & rowMask;
    }
    boolean partDone = isWord && taken == top - bottom;
    refineTies(sorted, from, count, partDone ? stretch.part + 1 : stretch.part, stretch.depth);
  }

  /** Puts the stretch's next 64 bits of key in {@link #numbers}, and returns those that vary. */
  private long load(Stretch stretch) {
    int part = key[stretch.part];
    int from = stretch.from;
    int count = stretch.to - from;
    if (part >= 0) {
      long[] word = rows.word(part);
      for (int i = 0; i < count; i++) {
        numbers[i] = word[order[from + i]];
      }
    } else {
      ByteStrings strings = rows.strings(~part);
      for (int i = 0; i < count; i++) {
        numbers[i] = strings.prefix(order[from + i], stretch.depth);
      }
    }
    long first = numbers[0];
    long varying = 0;
    for (int i = 1; i < count; i++) {
      varying |= numbers[i] ^ first;
    }
    return varying;
  }

  /** Keeps some bits of each number, above its row. Returns whether they are in order already. */
  private boolean joinWithRows(int from, int count, int shift, int bitCount) {
    long mask = (1L << bitCount) - 1;
    long previous = 0;
    long falls = 0;
    for (int i = 0; i < count; i++) {
      long number = (((numbers[i] >>> shift) & mask) << rowBits) | order[from + i];
      numbers[i] = number;
      falls |= number - previous;
      previous = number;
    }
    return falls >= 0;
  }

  private void refineTies(long[] sorted, int from, int count, int part, int depth) {
    if (part == key.length) {
      for (int i = 1; i < count; i++) {
        tied[from + i] = (byte) ((((sorted[i] ^ sorted[i - 1]) >>> rowBits) - 1) >>> 63);
      }
      return;
    }
    int start = 0;
    for (int i = 1; i <= count; i++) {
      if (i == count || (sorted[i] ^ sorted[start]) >>> rowBits != 0) {
        refine(from + start, from + i, part, depth);
        start = i;
      }
    }
  }

  private void insertionSort(int from, int to, int part) {
    for (int next = from + 1; next < to; next++) {
      int row = order[next];
      int at = next;
      int comparison = 1;
      for (; at > from && (comparison = rows.compare(order[at - 1], rows, row, part)) > 0; at--) {
        order[at] = order[at - 1];
        tied[at] = tied[at - 1];
      }
      order[at] = row;
      tied[at] = (byte) (comparison == 0 ? 1 : 0);
    }
  }
}
