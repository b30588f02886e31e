package dev.cuvee.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Rows under a header, in aligned columns. A column of numbers is aligned to the right. */
public final class TextTable {
  /** A longer cell sticks out, rather than widening every row. */
  private static final int MAX_WIDTH = 100;

  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  private final List<List<String>> lines = new ArrayList<>();
  private final int[] widths;
  private final boolean[] hasText;

  public TextTable(List<String> header) {
    widths = new int[header.size()];
    hasText = new boolean[header.size()];
    addLine(header);
  }

  /** A cell is text, a number or a JSON value. */
  public void add(List<?> cells) {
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

  /** A terminal would obey a control character. */
  private static String printable(String text) {
    return CONTROL.matcher(text).replaceAll(c -> "\\\\x%02x".formatted((int) c.group().charAt(0)));
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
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
}
