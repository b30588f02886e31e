package dev.cuvee.broker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A query's result. It waits in a file, so that neither its size nor a slow client costs memory.
 *
 * @param resultTable holds Pinot's {@code resultTable} as JSON, until this is closed
 * @param segmentsRead those of the segments that were not pruned
 * @param totalRows the rows of all the segments
 * @param notes how the query that was answered differs from the one that was asked
 */
record Answer(
    Path resultTable,
    long rows,
    List<String> tables,
    int segments,
    int segmentsRead,
    long totalRows,
    List<String> notes)
    implements AutoCloseable {
  Answer with(List<String> otherNotes) {
    return new Answer(resultTable, rows, tables, segments, segmentsRead, totalRows, otherNotes);
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(resultTable);
  }
}
