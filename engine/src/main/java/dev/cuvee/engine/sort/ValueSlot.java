package dev.cuvee.engine.sort;

import dev.cuvee.engine.input.ColumnSource;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;

/** A slot that holds a vector's values as they are. */
interface ValueSlot extends Slot {
  ColumnSource source();

  /** Stores the vector's values, and may change the vector. */
  void put(ColumnVector vector, Rows rows, int firstRow);

  @Override
  default void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow)
      throws IOException {
    source().read(group, scratch);
    put(scratch, rows, firstRow);
  }
}
