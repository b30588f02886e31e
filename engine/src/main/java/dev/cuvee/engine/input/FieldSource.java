package dev.cuvee.engine.input;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A column as it is stored. Where it is erased or a segment lacks it, one value fills it. */
final class FieldSource implements ColumnSource {
  private final Column column;
  private final ColumnVector filler;
  private final boolean erased;

  /** The filler has one row. */
  private FieldSource(ColumnVector filler, boolean erased) {
    this.column = filler.column();
    this.filler = filler;
    this.erased = erased;
  }

  static FieldSource filledWith(ColumnVector filler) {
    return new FieldSource(filler, false);
  }

  static FieldSource erased(Column column) {
    ColumnVector nothing = new ColumnVector(column);
    nothing.addNull();
    return new FieldSource(nothing, true);
  }

  @Override
  public Column column() {
    return column;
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
