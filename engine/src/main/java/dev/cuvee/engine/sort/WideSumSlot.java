package dev.cuvee.engine.sort;

import dev.cuvee.engine.fold.WordFolds;
import dev.cuvee.engine.input.ColumnSource;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ColumnVector;
import java.util.Arrays;

/** A sum of longs with a second word for its carries, so that only its final value has to fit. */
record WideSumSlot(ValueSlot low, int carryWord) implements ValueSlot {
  @Override
  public ColumnSource source() {
    return low.source();
  }

  @Override
  public void put(ColumnVector vector, Rows rows, int firstRow) {
    low.put(vector, rows, firstRow);
    Arrays.fill(rows.word(carryWord), firstRow, firstRow + vector.rowCount(), 0);
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    if (Arrays.stream(rows.word(carryWord), from, to).anyMatch(carry -> carry != 0)) {
      throw WordFolds.overflowOf(vector.column().name());
    }
    low.unpack(rows, from, to, vector);
  }
}
