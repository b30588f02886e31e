package dev.cuvee.controller.advice.preview;

/**
 * Counts distinct hashes by group, in bounded memory. Up to a limit it holds them all. Past it, it
 * holds the half, quarter and so on whose leading bits are zero, and scales their count. The order
 * in which they come makes no difference.
 */
final class DistinctKeys {
  /** A sample has at least half as many, which gives a standard error of under 0.3%. */
  static final int EXACT_LIMIT = 1 << 18;

  private static final long EMPTY = 0;

  private long[] keys = new long[256];
  private int[] groups = new int[256];
  private int size;
  private int halvings;
  private long mustBeZero;

  /** A key always comes with the same group. */
  void add(long key, int group) {
    if ((key & mustBeZero) == 0 && put(key == EMPTY ? 1 : key, group)) {
      makeRoom();
    }
  }

  private boolean put(long key, int group) {
    int mask = keys.length - 1;
    int slot = (int) key & mask;
    for (; keys[slot] != EMPTY; slot = (slot + 1) & mask) {
      if (keys[slot] == key) {
        return false;
      }
    }
    keys[slot] = key;
    groups[slot] = group;
    size++;
    return true;
  }

  private void makeRoom() {
    while (size > EXACT_LIMIT) {
      halvings++;
      mustBeZero = -1L << (Long.SIZE - halvings);
      rebuild(keys.length);
    }
    if (size > keys.length / 2) {
      rebuild(keys.length * 2);
    }
  }

  private void rebuild(int capacity) {
    long[] oldKeys = keys;
    int[] oldGroups = groups;
    keys = new long[capacity];
    groups = new int[capacity];
    size = 0;
    for (int slot = 0; slot < oldKeys.length; slot++) {
      if (oldKeys[slot] != EMPTY && (oldKeys[slot] & mustBeZero) == 0) {
        var unused = put(oldKeys[slot], oldGroups[slot]);
      }
    }
  }

  boolean isExact() {
    return halvings == 0;
  }

  long[] counts(int groupCount) {
    long[] counts = new long[groupCount];
    for (int slot = 0; slot < keys.length; slot++) {
      if (keys[slot] != EMPTY) {
        counts[groups[slot]] += 1L << halvings;
      }
    }
    return counts;
  }
}
