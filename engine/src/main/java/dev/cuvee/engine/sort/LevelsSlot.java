package dev.cuvee.engine.sort;

import dev.cuvee.engine.input.ColumnSource;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import java.util.Objects;

/**
 * A multi-value column that may have {@link dev.cuvee.format.column.RowLevels}. They travel as a
 * string beside the values, which is empty for a row that has none.
 */
record LevelsSlot(ColumnSource source, Slot values, int index) implements Slot {
  private static final byte[] NONE = {};

  @Override
  public void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow)
      throws IOException {
    values.pack(group, scratch, rows, firstRow);
    if (values instanceof NullSlot) {
      source.read(group, scratch);
    }
    for (int row = 0; row < group.rows(); row++) {
      rows.strings(index).add(Objects.requireNonNullElse(scratch.levels(row), NONE));
    }
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    int offset = vector.rowCount() - from;
    values.unpack(rows, from, to, vector);
    ByteStrings levels = rows.strings(index);
    for (int row = from; row < to; row++) {
      if (levels.length(row) > 0) {
        vector.setLevels(offset + row, levels.get(row));
      }
    }
  }
}
