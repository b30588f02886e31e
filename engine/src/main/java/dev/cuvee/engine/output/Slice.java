package dev.cuvee.engine.output;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.StoredChunk;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Consecutive output rows, which several threads may read at once, a column each. */
public interface Slice {
  int rows();

  /** About the size of the values in vectors. */
  long decodedBytes();

  Slice subSlice(int from, int to);

  /** Adds the rows' values of the vector's column. */
  void read(ColumnVector vector) throws IOException;

  /** A stored chunk that holds just these rows' values of the column, in its type, if any does. */
  default @Nullable StoredChunk stored(Column column) {
    return null;
  }
}
