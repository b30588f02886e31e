package dev.cuvee.engine.input;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * How many loaded rows each row stands for. Every count is the sum of such a column: Pinot's,
 * Druid's and an average's. A row of a segment that has no stored count is one loaded row.
 *
 * @param column where segments store the count
 * @param values if given, only rows in which this column has a value are counted
 */
record CountSource(Column column, @Nullable ColumnSource values) implements ColumnSource {
  /** No segment has this column, so each row counts once. */
  static final CountSource ONES = new CountSource(Column.of(Metric.ONE, DataType.LONG), null);

  @Override
  public @Nullable StoredChunk stored(StoredRowGroup group) {
    return group.chunk(column.name());
  }

  @Override
  public void read(StoredRowGroup group, ColumnVector vector) throws IOException {
    StoredChunk chunk = stored(group);
    if (chunk != null) {
      chunk.read(vector);
    } else if (values == null) {
      vector.addLong(1);
      vector.repeatLastRow(group.rows() - 1);
    } else {
      ColumnVector counted = values.readAll(group);
      for (int row = 0; row < group.rows(); row++) {
        vector.addLong(counted.isNull(row) ? 0 : 1);
      }
    }
  }

  @Override
  public Extent extent(StoredRowGroup group) {
    return Extent.unbounded(false, (long) group.rows() * Long.BYTES);
  }
}
