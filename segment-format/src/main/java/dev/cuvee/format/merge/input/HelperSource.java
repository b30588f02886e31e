package dev.cuvee.format.merge.input;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.HelperColumn;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.segment.TimeColumn;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A metric's hidden helper column, worked out for the segments that were never rolled up. */
record HelperSource(HelperColumn kind, ColumnSource metric, ColumnSource times, TimeColumn time)
    implements ColumnSource {

  @Override
  public Column column() {
    return kind.beside(metric.column().name());
  }

  @Override
  public @Nullable StoredChunk stored(StoredRowGroup group) {
    StoredChunk chunk = group.chunk(column().name());
    // A value that is only now filled in has no stored time.
    boolean mayLackTimes = kind == HelperColumn.TIME && metric.stored(group) == null;
    return mayLackTimes ? null : chunk;
  }

  @Override
  public void read(StoredRowGroup group, ColumnVector vector) throws IOException {
    StoredChunk chunk = stored(group);
    if (chunk != null) {
      chunk.read(vector);
      return;
    }
    switch (kind) {
      case ROWS -> {
        vector.addLong(1);
        vector.repeatLastRow(group.rows() - 1);
      }
      case SUM -> metric.read(group, vector);
      case COUNT -> {
        ColumnVector values = metric.readAll(group);
        for (int row = 0; row < group.rows(); row++) {
          vector.addLong(values.isNull(row) ? 0 : 1);
        }
      }
      case TIME -> readTimes(group, vector);
    }
  }

  private void readTimes(StoredRowGroup group, ColumnVector vector) throws IOException {
    ColumnVector values = metric.readAll(group);
    long[] millis = time.millis(times.readAll(group));
    ColumnVector earlier = new ColumnVector(column());
    StoredChunk chunk = group.chunk(column().name());
    if (chunk == null) {
      earlier.addNulls(group.rows());
    } else {
      chunk.read(earlier);
    }
    for (int row = 0; row < group.rows(); row++) {
      if (values.isNull(row)) {
        vector.addNull();
      } else {
        vector.addLong(earlier.isNull(row) ? millis[row] : earlier.values()[row]);
      }
    }
  }

  @Override
  public Extent extent(StoredRowGroup group) {
    boolean nullable = kind == HelperColumn.SUM || kind == HelperColumn.TIME;
    return Extent.unbounded(
        nullable && metric.extent(group).hasNulls(), (long) group.rows() * Long.BYTES);
  }
}
