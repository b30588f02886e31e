package dev.cuvee.minion.engine.sort;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.segment.TimeColumn;
import dev.cuvee.minion.engine.input.ColumnSource;
import dev.cuvee.minion.engine.rows.Bits;
import dev.cuvee.minion.engine.rows.Rows;
import java.io.IOException;

/** The time column of a rollup, as the step that it is rounded to: 5 bits for a day's hours. */
record RoundedTimeSlot(ColumnSource source, TimeColumn time, TimeSteps rounding, Bits bits)
    implements Slot {

  @Override
  public void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow)
      throws IOException {
    source.read(group, scratch);
    long[] steps = time.millis(scratch);
    rounding.toSteps(steps, group.rows());
    bits.put(steps, group.rows(), rows, firstRow);
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    for (int row = from, end = from; row < to; row = end) {
      long step = bits.get(rows, row);
      while (end < to && bits.get(rows, end) == step) {
        end++;
      }
      time.add(rounding.startMs(step), vector);
      vector.repeatLastRow(end - row - 1);
    }
  }
}
