package dev.cuvee.engine.input;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A metric's helper column. For a segment that lacks it, it is worked out from the loaded values.
 */
record HelperSource(HelperColumn kind, ColumnSource metric, ColumnSource times, TimeColumn time)
    implements ColumnSource {
  @Override
  public Column column() {
    return kind.beside(metric.column());
  }

  @Override
  public @Nullable StoredChunk stored(StoredRowGroup group) {
    StoredChunk chunk = group.chunk(column().name());
    // A value that is only now filled in has no stored time.
    boolean mayLackTimes = kind == HelperColumn.TIME && metric.stored(group) == null;
    // A metric without values may have had another aggregation, which left its helpers null.
    return mayLackTimes || !metric.extent(group).hasValues() ? null : chunk;
  }

  @Override
  public void read(StoredRowGroup group, ColumnVector vector) throws IOException {
    StoredChunk chunk = stored(group);
    if (chunk != null) {
      chunk.read(vector);
    } else if (kind == HelperColumn.SUM) {
      metric.read(group, vector);
    } else if (kind == HelperColumn.COUNT) {
      ColumnVector values = metric.readAll(group);
      for (int row = 0; row < group.rows(); row++) {
        vector.addLong(values.isNull(row) ? 0 : 1);
      }
    } else {
      readTimes(group, vector);
    }
  }

  private void readTimes(StoredRowGroup group, ColumnVector vector) throws IOException {
    ColumnVector values = metric.readAll(group);
    double[] millis = time.preciseMillis(times.readAll(group));
    ColumnVector earlier = FieldSource.orElse(column(), ColumnVector::addNull).readAll(group);
    for (int row = 0; row < group.rows(); row++) {
      if (values.isNull(row)) {
        vector.addNull();
      } else {
        vector.addDouble(earlier.isNull(row) ? millis[row] : earlier.getDouble(row));
      }
    }
  }

  @Override
  public Extent extent(StoredRowGroup group) {
    boolean hasNulls = kind != HelperColumn.COUNT && metric.extent(group).hasNulls();
    return Extent.unbounded(hasNulls, (long) group.rows() * Long.BYTES);
  }
}
