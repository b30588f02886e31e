package dev.cuvee.format.page;

import java.util.Arrays;

/** Gives each distinct number a code, counting from 0 in order of first appearance. */
final class NumberDictionary {
  private long[] entries = new long[64];
  private int size;

  /** Open addressing, at most an eighth full, since a miss costs a wrongly guessed branch. */
  private int[] slots = new int[8 * entries.length];

  int size() {
    return size;
  }

  long[] entries() {
    return entries;
  }

  /** Fills in each value's code. Gives up, with false, past {@code limit} distinct values. */
  boolean encode(long[] values, int count, long[] codes, int limit) {
    for (int next = 0; (next = encodeKnown(values, next, count, codes)) < count; ) {
      if (size == limit) {
        return false;
      }
      add(values[next]);
    }
    return true;
  }

  /** Returns the index of the first value that has no code yet. */
  private int encodeKnown(long[] values, int from, int count, long[] codes) {
    long[] known = entries;
    int[] table = slots;
    int mask = table.length - 1;
    for (int i = from; i < count; i++) {
      long value = values[i];
      int at = home(value, mask);
      int slot = table[at];
      for (; slot != 0 && known[slot - 1] != value; slot = table[at]) {
        at = (at + 1) & mask;
      }
      if (slot == 0) {
        return i;
      }
      codes[i] = slot - 1L;
    }
    return count;
  }

  private static int home(long value, int mask) {
    // Round doubles differ only in their top bits, so those are mixed into the low ones.
    return (int)
        (((value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(mask));
  }

  private void add(long value) {
    if (size == entries.length) {
      entries = Arrays.copyOf(entries, size * 4);
      slots = new int[slots.length * 4];
      for (int code = 0; code < size; code++) {
        place(code);
      }
    }
    entries[size] = value;
    place(size++);
  }

  /** A slot is 0, or a code plus one. */
  private void place(int code) {
    int at = home(entries[code], slots.length - 1);
    while (slots[at] != 0) {
      at = (at + 1) & (slots.length - 1);
    }
    slots[at] = code + 1;
  }
}
