package dev.cuvee.engine.sort;

import dev.cuvee.engine.input.ColumnSource;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;

/**
 * A column of byte strings that travel with their rows. A null row holds an empty one.
 *
 * @param orderedDecimals whether the values are decimals, to be kept so that they order as bytes
 */
record StringSlot(ColumnSource source, Presence presence, int index, boolean orderedDecimals)
    implements ValueSlot {

  @Override
  public void put(ColumnVector vector, Rows rows, int firstRow) {
    presence.pack(vector, rows, firstRow);
    ByteStrings strings = rows.strings(index);
    if (hasAStringPerRow(vector)) {
      strings.addAll(vector.strings(), 0, vector.rowCount());
    } else {
      byte[] empty = {};
      for (int row = 0; row < vector.rowCount(); row++) {
        if (vector.isNull(row)) {
          strings.add(empty);
        } else {
          strings.add(vector.strings(), (int) vector.values()[row]);
        }
      }
    }
    flipSigns(strings, firstRow);
  }

  private static boolean hasAStringPerRow(ColumnVector vector) {
    long[] values = vector.values();
    long differences = vector.nullCount();
    for (int row = 0, rows = vector.rowCount(); row < rows; row++) {
      differences |= values[row] ^ row;
    }
    return differences == 0;
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    int firstString = vector.strings().size();
    vector.strings().addAll(rows.strings(index), from, to);
    flipSigns(vector.strings(), firstString);
    int first = vector.extend(to - from);
    long[] values = vector.values();
    for (int i = 0; i < to - from; i++) {
      values[first + i] = (long) firstString + i;
    }
    presence.unpack(rows, from, to, vector);
  }

  private void flipSigns(ByteStrings strings, int from) {
    for (int i = from, end = orderedDecimals ? strings.size() : 0; i < end; i++) {
      if (strings.length(i) > 0) {
        strings.data()[strings.start(i)] ^= (byte) 0x80;
      }
    }
  }
}
