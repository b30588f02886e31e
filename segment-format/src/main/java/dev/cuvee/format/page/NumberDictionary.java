package dev.cuvee.format.page;

import java.util.Arrays;

/** Gives each distinct number a code, counting from 0 in order of first appearance. */
final class NumberDictionary {
  private long[] entries = new long[64];
  private int size;

  /** Open addressing, at most a quarter full. A slot is 0, or a code plus one. */
  private int[] slots = new int[256];

  private int shift = Long.SIZE - 8;

  int size() {
    return size;
  }

  long[] entries() {
    return entries;
  }

  int codeOf(long value) {
    int slot = slots[home(value)];
    return slot != 0 && entries[slot - 1] == value ? slot - 1 : probe(value);
  }

  private int home(long value) {
    // The fold lets the top bits count, which are all that tell round doubles apart.
    return (int) (((value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L) >>> shift);
  }

  private int probe(long value) {
    int at = home(value);
    for (; slots[at] != 0; at = (at + 1) & (slots.length - 1)) {
      if (entries[slots[at] - 1] == value) {
        return slots[at] - 1;
      }
    }
    if (size == entries.length) {
      grow();
      return probe(value);
    }
    entries[size] = value;
    slots[at] = ++size;
    return size - 1;
  }

  private void grow() {
    int count = size;
    entries = Arrays.copyOf(entries, count * 4);
    slots = new int[slots.length * 4];
    shift -= 2;
    size = 0;
    for (int code = 0; code < count; code++) {
      probe(entries[code]);
    }
  }
}
