package dev.cuvee.engine.count;

/**
 * Counts distinct hashes by group, in bounded memory. Up to a limit it holds all of them. Past the
 * limit it keeps only those whose first bit is zero, then those whose first two bits are, and so
 * on, and scales their count. The order in which the hashes are added makes no difference.
 */
public final class DistinctKeys {
  /** A sample has at least half as many, which gives a standard error of under 0.3%. */
  public static final int EXACT_LIMIT = 1 << 18;

  private static final long EMPTY = 0;

  private long[] keys = new long[256];
  private int[] groups = new int[256];
  private int size;
  private int halvings;
  private long mustBeZero;

  /** Equal hashes must come with the same group. */
  public void add(long hash, int group) {
    long key = mix(hash);
    if ((key & mustBeZero) == 0 && put(key == EMPTY ? 1 : key, group)) {
      makeRoom();
    }
  }

  /** MurmurHash3's finaliser, which spreads every bit of a hash over all 64. */
  private static long mix(long hash) {
    long mixed = (hash ^ (hash >>> 33)) * 0xFF51AFD7ED558CCDL;
    mixed = (mixed ^ (mixed >>> 33)) * 0xC4CEB9FE1A85EC53L;
    return mixed ^ (mixed >>> 33);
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

  public boolean isExact() {
    return halvings == 0;
  }

  public long[] counts(int groupCount) {
    long[] counts = new long[groupCount];
    for (int slot = 0; slot < keys.length; slot++) {
      if (keys[slot] != EMPTY) {
        counts[groups[slot]] += 1L << halvings;
      }
    }
    return counts;
  }
}
