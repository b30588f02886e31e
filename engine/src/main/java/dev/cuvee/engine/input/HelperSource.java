package dev.cuvee.engine.input;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.merge.HelperColumn;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A metric's hidden sum or time, worked out for the segments that were never rolled up. */
record HelperSource(HelperColumn kind, ColumnSource metric, ColumnSource times, TimeColumn time)
    implements ColumnSource {
  static ColumnSource of(
      HelperColumn kind, ColumnSource metric, ColumnSource times, TimeColumn time) {
    Column column = kind.beside(metric.column().name());
    return switch (kind) {
      case ROWS -> new CountSource(column, null);
      case COUNT -> new CountSource(column, metric);
      case SUM, TIME -> new HelperSource(kind, metric, times, time);
    };
  }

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
    } else if (kind == HelperColumn.SUM) {
      metric.read(group, vector);
    } else {
      readTimes(group, vector);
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
    return Extent.unbounded(metric.extent(group).hasNulls(), (long) group.rows() * Long.BYTES);
  }
}
