package dev.cuvee.engine.input;

import com.google.common.primitives.Longs;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.sketch.DistinctSketch;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A sketch column on its way into a rollup. A row without a sketch brings its owner's value as it
 * is, which is far cheaper than a sketch of one value. For percentiles that is the 8 bytes of a
 * double, and for a distinct count a {@link DistinctSketch#value}.
 */
record SketchSource(HelperColumn kind, ColumnSource sketches, ColumnSource owner)
    implements ColumnSource {
  /** A sketch of two values is about this much larger than the two. */
  private static final int SKETCH_BYTES_PER_ROW = 16;

  @Override
  public Column column() {
    return sketches.column();
  }

  @Override
  public @Nullable StoredChunk stored(StoredRowGroup group) {
    return null;
  }

  @Override
  public void read(StoredRowGroup group, ColumnVector vector) throws IOException {
    ColumnVector stored = sketches.readAll(group);
    ColumnVector values = owner.readAll(group);
    for (int row = 0; row < group.rows(); row++) {
      if (!stored.isNull(row) || values.isNull(row)) {
        vector.addRows(stored, row, row + 1);
      } else if (kind == HelperColumn.DISTINCT) {
        vector.addBytes(DistinctSketch.value(values.getText(row)));
      } else {
        vector.addBytes(Longs.toByteArray(Double.doubleToRawLongBits(values.asDouble(row))));
      }
    }
  }

  @Override
  public Extent extent(StoredRowGroup group) {
    long bytes = sketches.extent(group).bytes() + owner.extent(group).bytes();
    return Extent.unbounded(true, bytes + (long) SKETCH_BYTES_PER_ROW * group.rows());
  }
}
