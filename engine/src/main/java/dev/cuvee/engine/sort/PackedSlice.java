package dev.cuvee.engine.sort;

import dev.cuvee.engine.output.Slice;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ColumnVector;

/**
 * Finished rows, on their way to the output.
 *
 * @param expansion how many times larger the rows are in vectors
 */
record PackedSlice(RowLayout layout, Rows packed, int first, int rows, double expansion)
    implements Slice {

  @Override
  public long decodedBytes() {
    return (long) (Math.max(rows, packed.bytes(first, first + rows)) * expansion);
  }

  @Override
  public Slice subSlice(int from, int to) {
    return new PackedSlice(layout, packed, first + from, to - from, expansion);
  }

  @Override
  public void read(ColumnVector vector) {
    layout.slot(vector.column()).unpack(packed, first, first + rows, vector);
  }
}
