package dev.cuvee.engine.sort;

import dev.cuvee.engine.input.ColumnSource;
import dev.cuvee.engine.rows.Bits;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ColumnVector;

/**
 * A column of numbers, in bits of a word.
 *
 * @param orderedDoubles whether the values are doubles, to be kept so that they order as longs
 * @param ofNull what a null row holds
 */
record NumberSlot(
    ColumnSource source, Presence presence, Bits bits, boolean orderedDoubles, long ofNull)
    implements ValueSlot {

  @Override
  public void put(ColumnVector vector, Rows rows, int firstRow) {
    long[] values = vector.values();
    if (orderedDoubles) {
      flipNegatives(values, 0, vector.rowCount());
    }
    if (ofNull != 0) {
      Presence.fillNulls(vector, ofNull);
    }
    presence.pack(vector, rows, firstRow);
    bits.put(values, vector.rowCount(), rows, firstRow);
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    int first = vector.extend(to - from);
    bits.get(rows, from, to, vector.values(), first);
    if (orderedDoubles) {
      flipNegatives(vector.values(), first, first + to - from);
    }
    presence.unpack(rows, from, to, vector);
  }

  /** The bits of negative doubles order backwards. Doing this twice changes nothing. */
  private static void flipNegatives(long[] values, int from, int to) {
    for (int i = from; i < to; i++) {
      values[i] ^= (values[i] >> 63) >>> 1;
    }
  }
}
