package dev.cuvee.ingest.rows;

import java.io.IOException;
import java.io.InputStream;

/** The reader of one file format. It holds only settings, so threads may share it. */
public interface RowReader {
  /**
   * Hands every row to {@code rows}. {@code content} is the opened file, and is hashed as it is
   * read. To look ahead or to seek, open the file again.
   */
  void read(InputFile file, InputStream content, RowSink rows, LoadLimits limits)
      throws IOException;
}
