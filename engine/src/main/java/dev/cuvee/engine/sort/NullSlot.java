package dev.cuvee.engine.sort;

import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.StoredRowGroup;

/** A column that is null in every row, such as an erased one. It is not read and takes no room. */
final class NullSlot implements Slot {
  @Override
  public void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow) {}

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    vector.addNulls(to - from);
  }
}
