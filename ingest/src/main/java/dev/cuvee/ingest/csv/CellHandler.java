package dev.cuvee.ingest.csv;

import com.google.common.base.CharMatcher;
import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.RecordType;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.RowSink;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Hands cells from the parser's buffer to their columns, with no object per cell or row. */
final class CellHandler extends CsvCallbackHandler<CellHandler> {
  private static final Limit CELLS = Limit.fixed("the row", LoadLimits.COLUMNS, "cells");

  private final RowBudget budget;
  private final RowSink rows;
  private final int[] columnOfCell;
  private final int linesAbove;
  private final CsvOptions options;
  private final char @Nullable [] nullText;
  private final @Nullable EscapeReader escapes;

  private boolean inHeader;
  private long line;
  private int cells;
  private int lastFilledCell;
  private final char delimiter;

  /** Where the row's first cell lies in the parser's buffer, to explain a short row. */
  private char[] buffer = new char[0];

  private int firstFrom;
  private int firstTo;

  CellHandler(
      RowSink rows,
      CsvLayout layout,
      CsvOptions options,
      @Nullable EscapeReader escapes,
      LoadLimits limits) {
    this.rows = rows;
    this.budget = new RowBudget(limits.row());
    this.delimiter = layout.delimiter();
    rows.separatedBy(delimiter);
    this.columnOfCell = rows.bind(layout.names());
    this.linesAbove = layout.linesAbove();
    this.inHeader = layout.startsWithHeader();
    this.options = options;
    this.nullText = options.nullText == null ? null : options.nullText.toCharArray();
    this.escapes = escapes;
  }

  /** The line on which the current record starts. */
  long line() {
    return line;
  }

  /** The cell being read, from 1. */
  int cell() {
    return cells + 1;
  }

  @Override
  protected void beginRecord(long startingLine) {
    line = linesAbove + startingLine;
    cells = 0;
    budget.reset();
    lastFilledCell = -1;
    firstTo = firstFrom;
  }

  @Override
  protected void addField(char[] text, int offset, int length, boolean quoted) {
    int cell = cells++;
    CELLS.check(cells);
    budget.addChars(length);
    int from = offset;
    int to = offset + length;
    while (from < to && isSpace(text[from])) {
      from++;
    }
    while (from < to && isSpace(text[to - 1])) {
      to--;
    }
    boolean blank = from == to;
    if (quoted || !options.trimsSpaces) {
      from = offset;
      to = offset + length;
    }
    if (from == to || (blank && cell >= columnOfCell.length)) {
      return;
    }
    lastFilledCell = cell;
    if (cell == 0) {
      buffer = text;
      firstFrom = from;
      firstTo = to;
    }
    if (inHeader || cell >= columnOfCell.length || columnOfCell[cell] == ColumnMatcher.NONE) {
      return;
    }
    if (nullText != null && Arrays.equals(text, from, to, nullText, 0, nullText.length)) {
      return;
    }
    if (escapes != null) {
      escapes.restore(text, from, to);
    }
    rows.set(columnOfCell[cell], text, from, to);
  }

  private static boolean isSpace(char c) {
    return c == ' ' || c == '\t';
  }

  /** Completes the record just parsed. A record of empty cells is no row. */
  void endRecord() throws IOException {
    if (lastFilledCell < 0) {
      return;
    }
    if (inHeader) {
      inHeader = false;
      return;
    }
    int width = columnOfCell.length;
    if (lastFilledCell >= width) {
      rows.reject(
          "the row has %d cells and the header %d; put quotes around text that holds the separator"
              .formatted(lastFilledCell + 1, width));
    } else if (cells < width && !options.allowsShortRows) {
      rows.reject(
          "the row has %d of the header's %d cells; %s".formatted(cells, width, whyShort()));
    }
    rows.endRow(line, 0);
  }

  private String whyShort() {
    String first = new String(buffer, firstFrom, firstTo - firstFrom);
    if (first.startsWith("#")) {
      return "if it is a comment, set commentMarker";
    }
    for (char other : CsvOptions.USUAL_DELIMITERS) {
      if (other != delimiter
          && CharMatcher.is(other).countIn(first) >= columnOfCell.length - cells) {
        return "its separator seems to be %s, and the header's is %s; use one delimiter in all lines"
            .formatted(nameOf(other), nameOf(delimiter));
      }
    }
    return "is the file cut short? If the rest are meant to be null, set allowShortRows";
  }

  private static String nameOf(char delimiter) {
    return delimiter == '\t' ? "a tab" : "'" + delimiter + "'";
  }

  @Override
  protected void setComment(char[] text, int offset, int length) {}

  @Override
  protected void setEmpty() {}

  @Override
  protected RecordType getRecordType() {
    return RecordType.DATA;
  }

  @Override
  protected int getFieldCount() {
    return cells;
  }

  @Override
  protected CellHandler buildRecord() {
    return this;
  }
}
