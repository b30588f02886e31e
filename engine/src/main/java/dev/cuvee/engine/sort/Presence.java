package dev.cuvee.engine.sort;

import dev.cuvee.engine.input.Extent;
import dev.cuvee.engine.rows.Bits;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.engine.rows.ShapeBuilder;
import dev.cuvee.format.column.ColumnVector;

/**
 * The bit that is set where a column has a value. In a key it comes before the value, so that nulls
 * sort first and equal no value. A column without nulls needs none.
 */
record Presence(Bits bit) {
  static Presence of(Extent extent, ShapeBuilder shape) {
    return new Presence(shape.bits(extent.hasNulls() ? 0 : 1, 1));
  }

  /** Sets the bit of the vector's rows that have a value. */
  void pack(ColumnVector vector, Rows rows, int firstRow) {
    if (bit.width() == 0) {
      if (vector.nullCount() > 0) {
        throw new IllegalStateException("A segment holds a null that its footer does not count");
      }
      return;
    }
    long[] words = rows.word(bit.word());
    byte[] nulls = vector.nullFlags();
    int shift = bit.shift();
    for (int row = 0, count = vector.rowCount(); row < count; row++) {
      words[firstRow + row] |= (1L - nulls[row]) << shift;
    }
  }

  /** Overwrites the values of the vector's null rows. */
  static void fillNulls(ColumnVector vector, long ofNull) {
    if (vector.nullCount() > 0) {
      long[] values = vector.values();
      byte[] nulls = vector.nullFlags();
      for (int row = 0, count = vector.rowCount(); row < count; row++) {
        values[row] ^= (values[row] ^ ofNull) & -nulls[row];
      }
    }
  }

  /** Marks the nulls among the rows that were just added to the vector. */
  void unpack(Rows rows, int from, int to, ColumnVector vector) {
    if (bit.width() == 0) {
      return;
    }
    long[] words = rows.word(bit.word());
    long[] values = vector.values();
    byte[] nulls = vector.nullFlags();
    int shift = bit.shift();
    int offset = vector.rowCount() - to;
    int count = 0;
    for (int row = from; row < to; row++) {
      int absent = ~(int) (words[row] >>> shift) & 1;
      values[offset + row] &= absent - 1L;
      nulls[offset + row] = (byte) absent;
      count += absent;
    }
    vector.addToNullCount(count);
  }
}
