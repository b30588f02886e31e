package dev.cuvee.cli.output;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Rows under a header, in aligned columns. A column of numbers is aligned to the right. */
public final class TextTable {
  /** A longer cell sticks out, rather than widening every row. */
  private static final int MAX_WIDTH = 100;

  /** The characters that take two cells of a terminal. */
  private static final Pattern WIDE =
      Pattern.compile(
          "[\\x{1100}-\\x{115F}\\x{2E80}-\\x{A4CF}\\x{AC00}-\\x{D7A3}\\x{F900}-\\x{FAFF}"
              + "\\x{FF01}-\\x{FF60}\\x{1F300}-\\x{1FAFF}\\x{20000}-\\x{3FFFD}]");

  private static final Pattern ZERO_WIDTH = Pattern.compile("[\\p{Mn}\\p{Cf}]");

  private final List<List<String>> lines = new ArrayList<>();
  private final int[] widths;
  private final boolean[] hasText;

  public TextTable(String... header) {
    this(List.of(header));
  }

  public TextTable(List<String> header) {
    widths = new int[header.size()];
    hasText = new boolean[header.size()];
    addLine(header);
  }

  /** A cell is text, a number or a JSON value. */
  public void add(Object... cells) {
    addAll(List.of(cells));
  }

  public void addAll(List<?> cells) {
    for (int i = 0; i < cells.size(); i++) {
      Object cell = cells.get(i);
      hasText[i] |=
          cell instanceof JsonNode json
              ? !json.isNumber() && !json.isNull()
              : !(cell instanceof Number);
    }
    addLine(cells.stream().map(TextTable::textOf).toList());
  }

  private static String textOf(Object cell) {
    return cell instanceof JsonNode json && json.isValueNode() ? json.asText() : cell.toString();
  }

  private void addLine(List<String> cells) {
    List<String> line = cells.stream().map(TextTable::printable).toList();
    for (int i = 0; i < line.size(); i++) {
      widths[i] = Math.max(widths[i], Math.min(MAX_WIDTH, width(line.get(i))));
    }
    lines.add(line);
  }

  /** A cell stays on its line, and is measured as it will be shown. */
  private static String printable(String text) {
    return text.chars().noneMatch(EscapingWriter::isControl)
        ? text
        : text.codePoints()
            .mapToObj(
                c ->
                    EscapingWriter.isControl(c) ? EscapingWriter.escaped(c) : Character.toString(c))
            .collect(joining());
  }

  private static int width(String text) {
    if (text.chars().allMatch(c -> c < 0x80)) {
      return text.length();
    }
    long more = WIDE.matcher(text).results().count() - ZERO_WIDTH.matcher(text).results().count();
    return text.codePointCount(0, text.length()) + (int) more;
  }

  public void printTo(PrintWriter out) {
    for (List<String> line : lines) {
      StringBuilder text = new StringBuilder();
      for (int i = 0; i < line.size(); i++) {
        String padding = " ".repeat(Math.max(0, widths[i] - width(line.get(i))));
        text.append(hasText[i] ? line.get(i) + padding : padding + line.get(i)).append("  ");
      }
      out.append(text.toString().stripTrailing()).append(System.lineSeparator());
    }
    out.flush();
  }

  /** One line for each object, with the given keys as columns. Prints nothing for an empty list. */
  public static void printObjects(JsonNode list, PrintWriter out, String... keys) {
    if (!list.isEmpty()) {
      TextTable table = new TextTable(keys);
      for (JsonNode item : list) {
        table.addAll(
            Stream.of(keys).map(key -> item.path(key).isNull() ? "-" : item.path(key)).toList());
      }
      table.printTo(out);
      out.println();
    }
  }
}
