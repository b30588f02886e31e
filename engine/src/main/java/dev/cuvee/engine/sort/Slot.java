package dev.cuvee.engine.sort;

import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;

/** A column's place in packed rows. Several threads may use it at once. */
interface Slot {
  /** Reads the group's values through the empty {@code scratch}, into rows that exist already. */
  void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow) throws IOException;

  void unpack(Rows rows, int from, int to, ColumnVector vector);
}
