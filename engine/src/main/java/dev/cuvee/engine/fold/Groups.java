package dev.cuvee.engine.fold;

import dev.cuvee.engine.rows.RowShape;
import dev.cuvee.engine.rows.RowSorter;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.Capacity;
import java.util.Arrays;

/**
 * Rows parted into groups of equal key, which are numbered in key order. Where keys repeat much,
 * the rows are parted by hash and only the groups are sorted. Its arrays are reused.
 */
public final class Groups {

  private static final int HASH_BITS = 16;
  private static final int MOST_HASHED_GROUPS = 1 << (HASH_BITS - 2);

  /** Hashing is tried on this many rows at a time, and goes on while they bring few new keys. */
  private static final int STRIDE = 2048;

  int[] firstRows = new int[0];
  int[] groupOfRow = new int[0];
  int rowCount;
  int count;

  private final RowSorter sorter;
  private final long[] hashes = new long[STRIDE];
  private long[] groupHashes = new long[0];

  /** Open addressing. A slot is 0, or a group plus one. */
  private char[] slots = new char[0];

  Groups(RowSorter sorter) {
    this.sorter = sorter;
  }

  void part(Rows rows) {
    rowCount = rows.count();
    if (groupOfRow.length < rowCount) {
      groupOfRow = new int[Capacity.grow(groupOfRow.length, rowCount)];
      firstRows = new int[groupOfRow.length + 1];
    }
    if (rowCount >= 2 * STRIDE && partByHash(rows)) {
      numberInKeyOrder(rows);
    } else {
      partBySort(rows);
    }
  }

  private void partBySort(Rows rows) {
    int[] order = sorter.sort(rows);
    byte[] tied = sorter.tied();
    // No branch, since ties come at random: a tied row is noted and then written over.
    int groups = 0;
    for (int position = 0; position < rowCount; position++) {
      firstRows[groups] = order[position];
      groups += 1 - tied[position];
      groupOfRow[order[position]] = groups - 1;
    }
    count = groups;
  }

  /** Gives up, with false, once the keys turn out to be many. */
  private boolean partByHash(Rows rows) {
    if (slots.length == 0) {
      slots = new char[1 << HASH_BITS];
      groupHashes = new long[MOST_HASHED_GROUPS + STRIDE];
    }
    Arrays.fill(slots, (char) 0);
    count = 0;
    RowShape key = rows.shape().keyOnly();
    for (int from = 0; from < rowCount; from += STRIDE) {
      if (count > Math.min(MOST_HASHED_GROUPS, from / 3 + STRIDE / 2)) {
        return false;
      }
      int length = Math.min(STRIDE, rowCount - from);
      rows.hashKeys(from, length, hashes);
      // Each step of the hash of a single word can be undone, so no two words share one.
      lookUp(rows, from, length, key.words() <= 1 && key.strings() == 0);
    }
    return true;
  }

  private void lookUp(Rows rows, int from, int length, boolean hashIsExact) {
    for (int i = 0; i < length; i++) {
      long hash = hashes[i];
      int at = (int) (hash >>> (Long.SIZE - HASH_BITS));
      int group = slots[at] - 1;
      while (group >= 0
          && (groupHashes[group] != hash
              || (!hashIsExact && rows.compare(firstRows[group], rows, from + i, 0) != 0))) {
        at = (at + 1) & (slots.length - 1);
        group = slots[at] - 1;
      }
      if (group < 0) {
        group = count++;
        slots[at] = (char) count;
        groupHashes[group] = hash;
        firstRows[group] = from + i;
      }
      groupOfRow[from + i] = group;
    }
  }

  private void numberInKeyOrder(Rows rows) {
    int[] unordered = Arrays.copyOf(firstRows, count);
    int[] order = sorter.sort(rows.gather(unordered, count, rows.shape().keyOnly()));
    int[] rank = new int[count];
    for (int position = 0; position < count; position++) {
      rank[order[position]] = position;
      firstRows[position] = unordered[order[position]];
    }
    for (int row = 0; row < rowCount; row++) {
      groupOfRow[row] = rank[groupOfRow[row]];
    }
  }
}
