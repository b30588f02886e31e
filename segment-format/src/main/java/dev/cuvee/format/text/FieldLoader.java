package dev.cuvee.format.text;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.TimeColumn;
import dev.cuvee.format.time.TimeFormat;

/** Fills one field's vector, row by row: splits lists, and decides what a missing value becomes. */
public final class FieldLoader {
  private final FieldSpec field;
  private final ColumnVector vector;
  private final boolean isNeeded;
  private final boolean keepsSpaces;
  private final boolean isList;
  private final int listDelimiter;
  private final ValueParser parser;
  private final ColumnVector fill;

  public FieldLoader(FieldSpec field, ColumnVector vector, TextOptions options, TimeCheck check) {
    this.field = field;
    this.vector = vector;
    this.keepsSpaces = field.dataType() == DataType.STRING && field.format() == null;
    this.isList = !field.singleValue();
    Character delimiter = options.listDelimiter();
    this.listDelimiter = delimiter == null ? -1 : delimiter;
    this.parser = ValueParsers.of(field, vector, options, check);
    this.fill = new ColumnVector(vector.column());
    DefaultValues.add(field, fill);
    this.isNeeded =
        fill.isNull(0) ? field.notNull() || check.isForTimeColumn() : !fillPasses(check);
  }

  /** A default outside the valid range, such as the smallest long, is a placeholder, not a time. */
  private boolean fillPasses(TimeCheck check) {
    TimeFormat format = field.format();
    return format == null
        || !check.isForTimeColumn()
        || check.allows(new TimeColumn(field.name(), format).millis(fill)[0]);
  }

  public String name() {
    return field.name();
  }

  /** Whether a file must have this column. */
  public boolean isNeeded() {
    return isNeeded;
  }

  /**
   * Adds a row from a cell that is not empty, unless the cell turns out to hold no value.
   *
   * @throws BadValueException which may leave part of a list in the vector
   */
  public boolean add(char[] text, int from, int to) {
    if (isList) {
      return addList(text, from, to);
    }
    return keepsSpaces ? parser.add(text, from, to) : addTrimmed(text, from, to);
  }

  private boolean addList(char[] text, int from, int to) {
    boolean any = false;
    for (int start = from, i = from; i <= to; i++) {
      if (i == to || text[i] == listDelimiter) {
        any |= addTrimmed(text, start, i);
        start = i + 1;
      }
    }
    if (any) {
      vector.endList();
    }
    return any;
  }

  private boolean addTrimmed(char[] text, int start, int end) {
    int from = start;
    int to = end;
    while (from < to && isSpace(text[from])) {
      from++;
    }
    while (from < to && isSpace(text[to - 1])) {
      to--;
    }
    return from < to && parser.add(text, from, to);
  }

  private static boolean isSpace(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '\u00A0';
  }

  /** Adds a row that has no value. */
  public void addMissing() {
    if (isNeeded) {
      throw new BadValueException(
          field.notNull()
              ? "the value is missing, and the field is notNull"
              : "the time is missing");
    }
    vector.addRows(fill, 0, 1);
  }
}
