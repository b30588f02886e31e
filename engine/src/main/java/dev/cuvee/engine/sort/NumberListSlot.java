package dev.cuvee.engine.sort;

import dev.cuvee.engine.input.ColumnSource;
import dev.cuvee.engine.input.Extent;
import dev.cuvee.engine.rows.Bits;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.Words;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A multi-value column of numbers or of dictionary codes, with each row's list as one string:
 * {@code size} bytes for each value's distance from {@code base}. A null gives an empty string.
 */
record NumberListSlot(
    ColumnSource source, @Nullable SharedDictionary dictionary, int index, long base, int size)
    implements Slot {

  static NumberListSlot of(
      ColumnSource source, Extent extent, @Nullable SharedDictionary dictionary, int index) {
    long span = dictionary == null ? extent.max() - extent.min() : dictionary.entries().size() - 1L;
    int size = Math.max(1, Long.BYTES - Long.numberOfLeadingZeros(span) / Byte.SIZE);
    return new NumberListSlot(
        source, dictionary, index, dictionary == null ? extent.min() : 0, size);
  }

  private long mask() {
    return -1L >>> (Long.SIZE - Byte.SIZE * size);
  }

  @Override
  public void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow)
      throws IOException {
    if (dictionary == null) {
      source.read(group, scratch);
    } else {
      dictionary.readCodes(group, scratch);
    }
    ByteStrings lists = rows.strings(index);
    lists.reserve(group.rows(), (long) size * scratch.valueCount());
    long[] values = scratch.values();
    byte[] data = lists.data();
    long seen = 0;
    for (int i = 0, at = lists.byteCount(); i < scratch.valueCount(); i++, at += size) {
      seen |= values[i] - base;
      Words.putLong(data, at, values[i] - base);
    }
    Bits.checkFit(seen, mask());
    for (int row = 0; row < group.rows(); row++) {
      lists.addWritten(size * (scratch.firstValue(row + 1) - scratch.firstValue(row)));
    }
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    if (dictionary != null) {
      vector.shareStrings(dictionary.entries());
    }
    ByteStrings lists = rows.strings(index);
    int first = vector.extend((lists.start(to) - lists.start(from)) / size);
    long[] values = vector.values();
    long mask = mask();
    for (int i = first, at = lists.start(from); i < vector.valueCount(); i++, at += size) {
      values[i] = (Words.getLong(lists.data(), at) & mask) + base;
    }
    for (int row = from; row < to; row++) {
      vector.addList(lists.length(row) / size);
    }
  }
}
