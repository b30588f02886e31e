package dev.cuvee.broker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A query's result. It waits in a file, so that neither its size nor a slow client costs memory.
 *
 * @param resultTable holds Pinot's {@code resultTable} as JSON, until this is closed
 * @param totalRows the rows of the tables that were read
 */
record Answer(Path resultTable, long rows, List<String> tables, int segments, long totalRows)
    implements AutoCloseable {
  @Override
  public void close() throws IOException {
    Files.delete(resultTable);
  }
}
