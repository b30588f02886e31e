package dev.cuvee.engine.sort;

import dev.cuvee.engine.fold.SketchFolds;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;

/** A sketch that keeps answers. A row that was not folded still holds its single value. */
record SketchSlot(HelperColumn kind, StringSlot values) implements Slot {
  @Override
  public void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow)
      throws IOException {
    values.pack(group, scratch, rows, firstRow);
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    ByteStrings strings = rows.strings(values.index());
    for (int row = from; row < to; row++) {
      SketchFolds.toStored(kind, strings.get(row))
          .ifPresentOrElse(vector::addBytes, vector::addNull);
    }
  }
}
