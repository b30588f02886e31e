package dev.cuvee.iceberg.rewrite;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.ingest.rows.LoadLimits;
import java.io.IOException;
import java.util.List;

/** Some rows, in order. They can be read again. */
interface RowSource {
  /** Is told how many rows the vectors have gained. It may empty them. */
  interface Sink {
    void accept(int rows) throws IOException;
  }

  /** About its size when stored, by which the work is shared out. */
  long bytes();

  /** Adds the rows to the vectors, a batch at a time. */
  void read(List<ColumnVector> vectors, LoadLimits limits, Sink sink) throws IOException;
}
