package dev.cuvee.engine.input;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A column as it is stored. Where it is erased or a segment lacks it, each row gets the one value
 * of {@code filler}.
 */
record FieldSource(Column column, ColumnVector filler, boolean erased) implements ColumnSource {
  /** No segment has this column, so its sum is the number of rows. */
  static final FieldSource ONES = rowCount(Column.of(Metric.ONE, DataType.LONG));

  /** How many loaded rows each row stands for: the stored count, or else 1. */
  static FieldSource rowCount(Column column) {
    return orElse(column, filler -> filler.addLong(1));
  }

  static FieldSource orElse(Column column, Consumer<ColumnVector> addFiller) {
    ColumnVector filler = new ColumnVector(column);
    addFiller.accept(filler);
    return new FieldSource(column, filler, false);
  }

  static FieldSource erased(Column column) {
    return new FieldSource(column, orElse(column, ColumnVector::addNull).filler, true);
  }

  @Override
  public @Nullable StoredChunk stored(StoredRowGroup group) {
    return erased ? null : group.chunk(column.name());
  }

  @Override
  public void read(StoredRowGroup group, ColumnVector vector) throws IOException {
    StoredChunk chunk = stored(group);
    if (chunk != null) {
      chunk.read(vector);
    } else if (filler.nullCount() > 0) {
      vector.addNulls(group.rows());
    } else {
      vector.addRows(filler, 0, 1);
      vector.repeatLastRow(group.rows() - 1);
    }
  }

  @Override
  public Extent extent(StoredRowGroup group) {
    StoredChunk chunk = stored(group);
    if (chunk != null) {
      return Extent.of(chunk.info(), column.type());
    }
    if (filler.nullCount() > 0) {
      return Extent.ofNulls(group.rows());
    }
    long bytes = filler.usedBytes() * group.rows();
    return column.type().isByteString() || column.type().isFloating()
        ? Extent.unbounded(false, bytes)
        : new Extent(false, true, filler.values()[0], filler.values()[0], bytes);
  }
}
