package dev.cuvee.engine.sort;

import dev.cuvee.engine.rows.Bits;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;

/** A column of byte strings, as codes of a dictionary that all inputs share. */
record CodedSlot(SharedDictionary dictionary, Presence presence, Bits bits) implements Slot {
  @Override
  public void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow)
      throws IOException {
    dictionary.readCodes(group, scratch);
    Presence.fillNulls(scratch, 0);
    presence.pack(scratch, rows, firstRow);
    bits.put(scratch.values(), group.rows(), rows, firstRow);
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    vector.shareStrings(dictionary.entries());
    int first = vector.extend(to - from);
    bits.get(rows, from, to, vector.values(), first);
    presence.unpack(rows, from, to, vector);
  }
}
