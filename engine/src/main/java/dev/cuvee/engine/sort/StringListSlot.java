package dev.cuvee.engine.sort;

import dev.cuvee.engine.input.ColumnSource;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.Words;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;

/**
 * A multi-value column of byte strings, with each row's list as one string: a length and then the
 * bytes for each value. Equal lists give equal strings, and a null gives an empty one.
 */
record StringListSlot(ColumnSource source, int index) implements Slot {
  @Override
  public void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow)
      throws IOException {
    source.read(group, scratch);
    ByteStrings elements = scratch.strings();
    ByteStrings lists = rows.strings(index);
    for (int row = 0; row < group.rows(); row++) {
      int length = 0;
      for (int i = scratch.firstValue(row); i < scratch.firstValue(row + 1); i++) {
        int element = (int) scratch.values()[i];
        int size = elements.length(element);
        lists.reserve(1, (long) length + Integer.BYTES + size);
        int at = lists.byteCount() + length;
        Words.putInt(lists.data(), at, size);
        elements.copy(elements.start(element), size, lists.data(), at + Integer.BYTES);
        length += Integer.BYTES + size;
      }
      lists.reserve(1, 0);
      lists.addWritten(length);
    }
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    ByteStrings lists = rows.strings(index);
    for (int row = from; row < to; row++) {
      for (int at = lists.start(row); at < lists.start(row + 1); ) {
        int size = Words.getInt(lists.data(), at);
        vector.addBytes(lists.data(), at + Integer.BYTES, size);
        at += Integer.BYTES + size;
      }
      vector.endList();
    }
  }
}
