package dev.cuvee.engine.input;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Where the values of one output column come from, for any input row group. */
public interface ColumnSource {
  Column column();

  /** The chunk that holds exactly these values, or null if they are defaults or computed. */
  @Nullable StoredChunk stored(StoredRowGroup group);

  /** Adds the group's rows to the vector. */
  void read(StoredRowGroup group, ColumnVector vector) throws IOException;

  default ColumnVector readAll(StoredRowGroup group) throws IOException {
    ColumnVector vector = new ColumnVector(column());
    read(group, vector);
    return vector;
  }

  Extent extent(StoredRowGroup group);
}
