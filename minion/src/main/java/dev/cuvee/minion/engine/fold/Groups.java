package dev.cuvee.minion.engine.fold;

import dev.cuvee.format.column.Capacity;

/** Sorted rows, parted into groups of equal key. Its arrays are reused by the next parting. */
public final class Groups {
  /** Each position's row. */
  int[] order = new int[0];

  /** Each group's first position, and then the end of the last. */
  int[] starts = new int[1];

  int[] firstRows = new int[0];
  int[] groupOfRow = new int[0];
  int rowCount;
  int count;

  void part(int[] sortedRows, byte[] tied, int rows) {
    if (groupOfRow.length < rows) {
      int capacity = Capacity.grow(groupOfRow.length, rows);
      starts = new int[capacity + 1];
      firstRows = new int[capacity];
      groupOfRow = new int[capacity];
    }
    order = sortedRows;
    rowCount = rows;
    // No branch, since ties come at random: a tied position is written and then written over.
    int groups = 0;
    for (int position = 0; position < rows; position++) {
      starts[groups] = position;
      groups += 1 - tied[position];
      groupOfRow[sortedRows[position]] = groups - 1;
    }
    starts[groups] = rows;
    count = groups;
    for (int group = 0; group < groups; group++) {
      firstRows[group] = sortedRows[starts[group]];
    }
  }
}
