package dev.cuvee.controller.simulation;

import com.google.common.base.Strings;
import dev.cuvee.ingest.Origin;
import java.util.List;

/** One content of a file that a user loads. All contents of a path have the same times. */
record InputFile(String table, String name, List<Row> rows) {
  static String folderOf(String table) {
    return "file:/" + table;
  }

  long bits() {
    return Row.bitsOf(rows);
  }

  /** No two contents share a row, so the rows' bits serve as the hash. */
  Origin origin() {
    return new Origin(
        folderOf(table) + "/" + name, Strings.padEnd(Long.toHexString(bits()) + "-", 64, '0'));
  }

  Content content() {
    return new Content(rows, origin().properties());
  }

  @Override
  public String toString() {
    return table + "/" + name + " " + Row.numbers(bits());
  }
}
