package dev.cuvee.ingest.rows;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.RowLevels;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.DefaultValues;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.text.TimeCheck;
import dev.cuvee.format.text.TimeParser;
import dev.cuvee.format.text.ValueParser;
import dev.cuvee.format.text.ValueParsers;
import dev.cuvee.format.text.Values;
import dev.cuvee.format.time.Micros;
import dev.cuvee.format.time.TimeFormat;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fills one field's vector, row by row: splits lists, and decides what a missing value becomes. */
public final class FieldLoader {
  /** The digits after the point of a TIMESTAMP in milliseconds. */
  private static final int MILLI_DIGITS = 3;

  private final FieldSpec field;
  private final ColumnVector vector;
  private final boolean isRequired;
  private final boolean keepsSpaces;
  private final boolean isList;
  private final int listDelimiter;
  private final ValueParser parser;
  private final ValueParser plainParser;
  private final ColumnVector defaultValue;
  private final boolean isTimeColumn;

  public FieldLoader(FieldSpec field, ColumnVector vector, TextOptions options, TimeCheck check) {
    this.field = field;
    this.vector = vector;
    this.keepsSpaces = field.dataType() == DataType.STRING && field.format() == null;
    this.isList = !field.singleValue();
    this.isTimeColumn = check.isForTimeColumn();
    Character delimiter = options.listDelimiter();
    this.listDelimiter = delimiter == null ? -1 : delimiter;
    this.parser = ValueParsers.of(field, vector, options, check);
    this.plainParser = ValueParsers.of(field, vector, options.plain(), check);
    this.defaultValue = new ColumnVector(vector.column());
    DefaultValues.add(field, defaultValue);
    this.isRequired =
        defaultValue.isNull(0)
            ? field.rules().notNull() || check.isForTimeColumn()
            : !isDefaultAllowed(check);
  }

  /** A default outside the valid range, such as the smallest long, is a placeholder, not a time. */
  private boolean isDefaultAllowed(TimeCheck check) {
    TimeFormat format = field.format();
    return format == null
        || !check.isForTimeColumn()
        || check.allows(new TimeColumn(field.name(), format).millis(defaultValue)[0]);
  }

  int rowCount() {
    return vector.rowCount();
  }

  boolean isList() {
    return isList;
  }

  /** Whether any text is stored as it is. */
  boolean keepsText() {
    return keepsSpaces && field.rules().lengthLimit() == null;
  }

  /** Whether, if it stores two such numbers as they are, it does so with all between them. */
  boolean takesRangesOf(@Nullable DataType source) {
    DataType type = vector.column().type();
    TimeFormat format = field.format();
    if (source == DataType.LONG) {
      // Outside the time column, a count is also checked for signs of the wrong unit.
      return (type == DataType.INT || type == DataType.LONG || type == DataType.TIMESTAMP)
          && (format == null ? type != DataType.TIMESTAMP : isTimeColumn && !format.hasPattern());
    }
    return source == type
        && !type.isByteString()
        && (format == null || type == DataType.TIMESTAMP || type == DataType.DATE);
  }

  /** Whether a file must have this column. */
  boolean isRequired() {
    return isRequired;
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

  /** Adds a row from a number as JSON spells it, whatever the file's decimal separator. */
  boolean addNumeral(char[] text, int from, int to) {
    return endRow(plainParser.add(text, from, to));
  }

  /** As {@link #add}, for one of the {@link Values}. Text is one value, and is never split. */
  boolean addValue(Object value) {
    if (!(value instanceof List<?> list) || field.dataType() == DataType.JSON) {
      return endRow(addOne(value));
    }
    if (!isList && list.size() > 1) {
      throw new BadValueException(
          "is a list; set the field's singleValueField to false, or make it JSON");
    }
    BitSet nulls = new BitSet();
    for (int slot = 0; slot < list.size(); slot++) {
      Object element = list.get(slot);
      nulls.set(slot, element == null || !addOne(element));
    }
    // As in Pinot, a declared default also stands in for an empty list.
    if (!isList || (list.isEmpty() && !defaultValue.isNull(0))) {
      return nulls.cardinality() < list.size();
    }
    vector.endList();
    vector.setLevels(vector.rowCount() - 1, RowLevels.ofList(list.size(), nulls));
    return true;
  }

  private boolean endRow(boolean hasValue) {
    if (hasValue && isList) {
      vector.endList();
    }
    return hasValue;
  }

  private boolean addOne(Object value) {
    if (value instanceof String text) {
      char[] chars = text.toCharArray();
      return keepsSpaces ? parser.add(chars, 0, chars.length) : addTrimmed(chars, 0, chars.length);
    }
    if (plainParser instanceof TimeParser times ? times.addTyped(value) : addDirectly(value)) {
      return true;
    }
    DataType type = field.dataType();
    if (value instanceof byte[] bytes && type != DataType.BYTES) {
      if (Values.utf8(bytes) instanceof String text) {
        return addOne(text);
      }
      throw new BadValueException("(in hex) is not UTF-8 text; make the field BYTES");
    }
    if (value instanceof Temporal && type.isNumeric()) {
      throw new BadValueException("is a time; make the field a TIMESTAMP or a date-time field");
    }
    if (type == DataType.BYTES && !(value instanceof byte[])) {
      throw new BadValueException("is not BYTES");
    }
    if (Values.isNaN(value) && !keepsSpaces) {
      return false;
    }
    char[] text = (type == DataType.JSON ? Values.json(value) : Values.text(value)).toCharArray();
    return plainParser.add(text, 0, text.length);
  }

  /** The common cases, in which a value need not pass through text. */
  private boolean addDirectly(Object value) {
    DataType type = field.dataType();
    if (value instanceof Long number
        && (type == DataType.LONG || (type == DataType.INT && number == number.intValue()))) {
      vector.addLong(number);
    } else if (value instanceof Double number
        && vector.column().type() == DataType.DOUBLE
        && !number.isNaN()) {
      vector.addDouble(number);
    } else if (value instanceof Float number
        && vector.column().type() == DataType.FLOAT
        && !number.isNaN()) {
      vector.addDouble(number);
    } else if (value instanceof byte[] bytes
        && type == DataType.BYTES
        && field.rules().lengthLimit() == null) {
      vector.addBytes(bytes);
    } else {
      return false;
    }
    return true;
  }

  /** As {@link #addValue}, but a computed number is rounded to the digits that the field holds. */
  boolean addComputed(Object value) {
    DataType type = field.dataType();
    if (value instanceof Number number
        && !(value instanceof Long)
        && Double.isFinite(number.doubleValue())) {
      if (type == DataType.INT || type == DataType.LONG || type == DataType.TIMESTAMP) {
        int scale = type == DataType.TIMESTAMP ? MILLI_DIGITS : 0;
        return addValue(Values.decimal(number).setScale(scale, RoundingMode.DOWN));
      }
      if (type == DataType.BIG_DECIMAL) {
        return addValue(Values.decimal(number).setScale(field.scale(), RoundingMode.HALF_UP));
      }
    }
    return addValue(value);
  }

  /** The last row, which is not null, as one of the {@link Values}. */
  Object lastValue() {
    int first = vector.firstValue(vector.rowCount() - 1);
    if (!isList) {
      return valueAt(first);
    }
    List<Object> list = new ArrayList<>();
    for (int index = first; index < vector.valueCount(); index++) {
      list.add(valueAt(index));
    }
    return RowLevels.withNulls(list, vector.levels(vector.rowCount() - 1));
  }

  private Object valueAt(int index) {
    return switch (vector.column().type()) {
      case INT, LONG -> vector.values()[index];
      case TIMESTAMP ->
          vector.values()[index] % Micros.PER_MILLI == 0
              ? (Object) vector.asLong(index)
              : BigDecimal.valueOf(vector.values()[index], MILLI_DIGITS);
      case DATE -> LocalDate.ofEpochDay(vector.values()[index]);
      case BOOLEAN -> vector.values()[index] != 0;
      case FLOAT -> (float) vector.getDouble(index);
      case DOUBLE -> vector.getDouble(index);
      case BIG_DECIMAL -> Values.decimal(vector.getDecimal(index).stripTrailingZeros());
      case STRING, JSON -> vector.getString(index);
      case BYTES -> vector.getBytes(index);
    };
  }

  /** The count of values that a cell would be split into, empty ones included. 0 if not a list. */
  int listLength(char[] text, int from, int to) {
    if (!isList) {
      return 0;
    }
    int count = 1;
    for (int i = from; i < to; i++) {
      count += text[i] == listDelimiter ? 1 : 0;
    }
    return count;
  }

  private boolean addList(char[] text, int from, int to) {
    boolean any = false;
    for (int start = from, i = from; i <= to; i++) {
      if (i == to || text[i] == listDelimiter) {
        any |= addTrimmed(text, start, i);
        start = i + 1;
      }
    }
    return endRow(any);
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

  /** Refuses a code such as {@code 007}: apart from spaces, a zero and then more digits. */
  static void refuseLeadingZero(char[] text, int from, int to) {
    int start = from;
    while (start < to && isSpace(text[start])) {
      start++;
    }
    int end = start;
    if (start < to && text[start] == '0') {
      while (end < to && text[end] >= '0' && text[end] <= '9') {
        end++;
      }
    }
    if (end - start > 1 && IntStream.range(end, to).allMatch(i -> isSpace(text[i]))) {
      throw new BadValueException(
          "would lose its leading zero as a number; create the table with this column as a STRING,"
              + " or take the column out of ingestionConfig.refuseLeadingZeros");
    }
  }

  private static boolean isSpace(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '\u00A0';
  }

  /** Adds a row that has no value. */
  void addMissing() {
    if (isRequired) {
      throw new BadValueException(
          field.rules().notNull()
              ? "the value is missing, and the field is notNull"
              : "the time is missing");
    }
    vector.addRows(defaultValue, 0, 1);
  }
}
