package dev.cuvee.engine.sort;

import dev.cuvee.engine.input.ColumnSource;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.HelperValues;
import dev.cuvee.format.segment.HelperValues.RowReader;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * A row count, or a metric's count, sum, minimum or maximum. Packed rows hold it in full, and files
 * only where the row does not imply it. The implied values come from slots that were packed before
 * this one, so no column is decoded twice.
 */
record KeptSlot(ValueSlot values, Column owner, Slot ownerSlot, Slot rowCounts) implements Slot {
  @Override
  public void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow)
      throws IOException {
    RowReader packed = reader(rows, firstRow, firstRow + group.rows(), scratch);
    ColumnSource stored = values.source();
    String name = stored.column().name();
    values.put(
        stored.extent(group).hasValues()
            ? HelperValues.filledIn(name, stored.readAll(group), packed)
            : HelperValues.implied(name, group.rows(), packed),
        rows,
        firstRow);
  }

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    values.unpack(rows, from, to, vector);
    RowReader packed = reader(rows, from, to, new ColumnVector(owner));
    try {
      HelperValues.leaveOut(
          HelperValues.implied(vector.column().name(), to - from, packed), vector);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private RowReader reader(Rows rows, int from, int to, ColumnVector ownerScratch) {
    return name -> {
      boolean isOwner = name.equals(owner.name());
      ColumnVector vector =
          isOwner ? ownerScratch.reset(owner) : new ColumnVector(HelperColumn.TABLE_ROWS);
      (isOwner ? ownerSlot : rowCounts).unpack(rows, from, to, vector);
      return vector;
    };
  }
}
