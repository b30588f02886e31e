package dev.cuvee.ingest.rows;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.SegmentWriter;
import java.io.IOException;
import java.util.List;

/** The row group that a load is filling. It is written to the segment whenever it is full. */
final class RowGroups {
  /** Measuring the vectors after every row would cost as much as filling them. */
  private static final int CHARS_BETWEEN_MEASURES = 1 << 16;

  private final List<ColumnVector> vectors;
  private final SegmentWriter segment;
  private final LoadLimits limits;
  private int openRows;
  private long unmeasuredChars;
  private long writtenChunks;
  private long timesEmptied;

  /** Rows may share a string here, but a merge may not, so each use of it counts. */
  private long sharedBytes;

  RowGroups(List<ColumnVector> vectors, SegmentWriter segment, LoadLimits limits) {
    this.vectors = vectors;
    this.segment = segment;
    this.limits = limits;
  }

  /** The rows in the vectors, not counting the one being filled. */
  int openRows() {
    return openRows;
  }

  boolean isEmpty() {
    return openRows == 0 && writtenChunks == 0;
  }

  /** Counts the text that has gone into the vectors. An estimate is enough. */
  void grewBy(long chars) {
    unmeasuredChars += chars;
  }

  void keepRow() {
    if (unmeasuredChars >= CHARS_BETWEEN_MEASURES) {
      limits
          .row()
          .rowBytes()
          .check(vectors.stream().mapToLong(each -> each.rowBytes(openRows)).sum());
    }
    openRows++;
  }

  int roomForRows() {
    return SegmentWriter.ROW_GROUP_ROWS - openRows;
  }

  long timesEmptied() {
    return timesEmptied;
  }

  /** Keeps rows that are known to be small, and writes the row group if that fills it. */
  void keepRows(int count, long bytesOfSharedStrings) throws IOException {
    openRows += count;
    sharedBytes += bytesOfSharedStrings;
    unmeasuredChars = CHARS_BETWEEN_MEASURES;
    writeIfFull();
  }

  void discardRow() {
    vectors.forEach(vector -> vector.truncate(openRows));
  }

  void writeIfFull() throws IOException {
    if (unmeasuredChars >= CHARS_BETWEEN_MEASURES || openRows == SegmentWriter.ROW_GROUP_ROWS) {
      unmeasuredChars = 0;
      if (openRows == SegmentWriter.ROW_GROUP_ROWS
          || sharedBytes + vectors.stream().mapToLong(ColumnVector::usedBytes).sum()
              >= LoadLimits.ROW_GROUP_BYTES) {
        write();
      }
    }
  }

  /** Writes the open rows, and leaves the vectors empty. */
  void write() throws IOException {
    if (openRows > 0) {
      writtenChunks += vectors.size();
      limits.segmentChunks().check(writtenChunks);
      segment.write(vectors);
    }
    // A cleared vector keeps its arrays. If the large column changed from one row group to the
    // next, they would add up.
    long retained = vectors.stream().mapToLong(ColumnVector::retainedBytes).sum();
    vectors.forEach(
        retained > LoadLimits.ROW_GROUP_BYTES * 8 / 5
            ? ColumnVector::release
            : ColumnVector::clear);
    openRows = 0;
    sharedBytes = 0;
    timesEmptied++;
  }
}
