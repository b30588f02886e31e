package dev.cuvee.ingest.rows;

import java.io.IOException;
import java.io.InputStream;

/** The reader of one file format. It holds only settings, so threads may share it. */
public interface RowReader {
  /**
   * Hands every row of {@code content}, which is {@code file} opened, to {@code rows}. The content
   * is digested as it is read; to look ahead or to seek, open the file once more.
   */
  void read(InputFile file, InputStream content, RowSink rows, LoadLimits limits)
      throws IOException;
}
