package dev.cuvee.benchmarks;

import com.google.common.base.Strings;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A table that also lines up in a terminal: columns of text, then columns of numbers. */
final class MarkdownTable {
  private final int textColumns;
  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  MarkdownTable(int textColumns, String... headings) {
    this.textColumns = textColumns;
    this.widths = new int[headings.length];
    add(headings);
  }

  void add(String... cells) {
    rows.add(List.of(cells));
    for (int column = 0; column < cells.length; column++) {
      widths[column] = Math.max(widths[column], cells[column].length());
    }
  }

  /** Prints nothing if there are only headings. */
  void print(PrintStream out) {
    if (rows.size() == 1) {
      return;
    }
    List<String> rules = new ArrayList<>();
    for (int column = 0; column < widths.length; column++) {
      rules.add("-".repeat(widths[column] - 1) + (column < textColumns ? "-" : ":"));
    }
    out.printf("%n%s%n%s%n", line(rows.get(0)), line(rules));
    rows.stream().skip(1).map(this::line).forEach(out::println);
  }

  private String line(List<String> cells) {
    StringJoiner line = new StringJoiner(" | ", "| ", " |");
    for (int column = 0; column < widths.length; column++) {
      line.add(
          column < textColumns
              ? Strings.padEnd(cells.get(column), widths[column], ' ')
              : Strings.padStart(cells.get(column), widths[column], ' '));
    }
    return line.toString();
  }
}
