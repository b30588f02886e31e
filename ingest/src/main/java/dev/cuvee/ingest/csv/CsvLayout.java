package dev.cuvee.ingest.csv;

import java.util.List;

/**
 * Where a file's table starts and what its columns are called.
 *
 * @param offset how many characters come before the table: a byte-order mark, a title
 * @param linesAbove how many lines those are
 * @param startsWithHeader whether the first record at the offset is not data
 */
record CsvLayout(
    char delimiter, List<String> names, int offset, int linesAbove, boolean startsWithHeader) {
  /** For a later part of the file, whose lines count from its own start. */
  CsvLayout belowHeader() {
    return new CsvLayout(delimiter, names, 0, 0, false);
  }
}
