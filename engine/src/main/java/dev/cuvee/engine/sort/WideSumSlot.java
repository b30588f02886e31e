package dev.cuvee.engine.sort;

import dev.cuvee.engine.fold.WordFolds;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import java.util.Arrays;

/** A sum of longs with a second word for its carries, so that only its final value has to fit. */
record WideSumSlot(Slot low, int carryWord) implements Slot {
  @Override
  public void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow)
      throws IOException {
    low.pack(group, scratch, rows, firstRow);
    Arrays.fill(rows.word(carryWord), firstRow, firstRow + group.rows(), 0);
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    if (Arrays.stream(rows.word(carryWord), from, to).anyMatch(carry -> carry != 0)) {
      throw WordFolds.overflowOf(vector.column().name());
    }
    low.unpack(rows, from, to, vector);
  }
}
