package dev.cuvee.minion.engine.sort;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.Words;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.minion.engine.input.ColumnSource;
import dev.cuvee.minion.engine.rows.Rows;
import java.io.IOException;

/**
 * A multi-value column, with each row's list as one byte string: 8 bytes for each number, or a
 * length and then the bytes for each string. Equal lists give equal strings; a null, an empty one.
 */
record ListSlot(ColumnSource source, int index) implements Slot {
  @Override
  public void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow)
      throws IOException {
    source.read(group, scratch);
    boolean ofStrings = scratch.column().type().isByteString();
    long[] values = scratch.values();
    ByteStrings elements = scratch.strings();
    ByteStrings lists = rows.strings(index);
    for (int row = 0; row < group.rows(); row++) {
      int length = 0;
      for (int i = scratch.firstValue(row); i < scratch.firstValue(row + 1); i++) {
        int size = ofStrings ? elements.length((int) values[i]) : 0;
        lists.reserve(1, (long) length + Long.BYTES + size);
        int at = lists.byteCount() + length;
        if (ofStrings) {
          Words.putInt(lists.data(), at, size);
          elements.copy(elements.start((int) values[i]), size, lists.data(), at + Integer.BYTES);
          length += Integer.BYTES + size;
        } else {
          Words.putLong(lists.data(), at, values[i]);
          length += Long.BYTES;
        }
      }
      lists.reserve(1, 0);
      lists.addWritten(length);
    }
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    boolean ofStrings = vector.column().type().isByteString();
    ByteStrings lists = rows.strings(index);
    byte[] data = lists.data();
    for (int row = from; row < to; row++) {
      for (int at = lists.start(row); at < lists.start(row + 1); ) {
        if (ofStrings) {
          int size = Words.getInt(data, at);
          vector.addBytes(data, at + Integer.BYTES, size);
          at += Integer.BYTES + size;
        } else {
          vector.addLong(Words.getLong(data, at));
          at += Long.BYTES;
        }
      }
      vector.endList();
    }
  }
}
