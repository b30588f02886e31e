package dev.cuvee.format.text;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.time.TimeFormat;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.temporal.Temporal;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Reads a date-time field or a TIMESTAMP. A cell in the field's own format is stored as it stands.
 * One in the declared {@code timePattern}, or in a spelling that can mean only one time, is
 * rewritten in that format.
 */
public final class TimeParser implements ValueParser {
  private final TimeFormat format;
  private final TimeColumn column;
  private final ColumnVector vector;
  private final DataType type;
  private final TimeCheck check;
  private final @Nullable TimeFormat declaredPattern;
  private final NumberParser numbers;
  private final DateParser dates;
  private final EpochUnits units;

  /** Whether the column's numbers are dates in the declared pattern; null before the first. */
  private @Nullable Boolean numbersFitPattern;

  TimeParser(TimeFormat format, ColumnVector vector, TextOptions options, TimeCheck check) {
    this.format = format;
    this.column = new TimeColumn(vector.column().name(), format);
    this.vector = vector;
    this.type = vector.column().type();
    this.check = check;
    this.declaredPattern = options.timePattern();
    this.numbers = new NumberParser(column.name(), TextOptions.PLAIN);
    this.units = new EpochUnits(format);
    this.dates = new DateParser(format.zone(), declaredPattern);
  }

  @Override
  public boolean add(char[] text, int from, int to) {
    try {
      OptionalLong declared = matchDeclared(text, from, to);
      if (declared.isPresent()) {
        column.add(checked(declared.getAsLong()), vector);
      } else if (format.hasPattern()) {
        addPatterned(text, from, to);
      } else if (isNumber(text, from, to)) {
        addCount(text, from, to);
      } else {
        column.add(checked(dates.parse(text, from, to)), vector);
      }
      return true;
    } catch (ArithmeticException | IllegalArgumentException e) {
      throw doesNotFit();
    }
  }

  /**
   * Reads a cell in the declared pattern. A number such as 2024030110 may be a date or a count of
   * seconds, so the column's first number decides for all.
   */
  private OptionalLong matchDeclared(char[] text, int from, int to) {
    if (declaredPattern == null || format.hasPattern() || !isNumber(text, from, to)) {
      return match(declaredPattern, text, from, to);
    }
    OptionalLong time =
        Boolean.FALSE.equals(numbersFitPattern)
            ? OptionalLong.empty()
            : match(declaredPattern, text, from, to);
    if (Boolean.TRUE.equals(numbersFitPattern) && time.isEmpty()) {
      throw new BadValueException("does not fit the time pattern, as the numbers above it do");
    }
    numbersFitPattern = time.isPresent();
    return time;
  }

  /** Adds a count of the format's units, a date or a time. False if the value is none of these. */
  public boolean addTyped(Object value) {
    try {
      if (value instanceof Long count
          && type != DataType.STRING
          && !type.isFloating()
          && !format.hasPattern()) {
        checkCount(count);
        vector.addLong(type == DataType.INT ? Math.toIntExact(count) : count);
      } else if (value instanceof Temporal time) {
        column.add(checked(Values.millis(time, format.zone())), vector);
      } else {
        return false;
      }
      return true;
    } catch (ArithmeticException | IllegalArgumentException e) {
      throw doesNotFit();
    }
  }

  private BadValueException doesNotFit() {
    return new BadValueException(
        "does not fit a time of type %s in the format %s".formatted(type, format));
  }

  private void addPatterned(char[] text, int from, int to) {
    OptionalLong own = match(format, text, from, to);
    if (own.isPresent() && type == DataType.STRING) {
      checked(own.getAsLong());
      vector.addString(new String(text, from, to - from));
    } else if (own.isPresent()) {
      column.add(checked(own.getAsLong()), vector);
    } else if (isNumber(text, from, to)) {
      throw new BadValueException("is not a time in the field's format, " + format);
    } else {
      column.add(checked(dates.parse(text, from, to)), vector);
    }
  }

  /** A count of the format's units since the epoch. An integer field cuts off a fraction. */
  private void addCount(char[] text, int from, int to) {
    if (type.isFloating()) {
      double count = numbers.parseDouble(text, from, to, type == DataType.FLOAT);
      checkCount(whole(BigDecimal.valueOf(count)));
      vector.addDouble(count);
      return;
    }
    long count =
        hasPoint(text, from, to)
            ? whole(numbers.parseDecimal(text, from, to))
            : numbers.parseLong(text, from, to);
    checkCount(count);
    if (type == DataType.STRING) {
      vector.addString(new String(text, from, to - from));
    } else {
      vector.addLong(type == DataType.INT ? Math.toIntExact(count) : count);
    }
  }

  private void checkCount(long count) {
    // Pinot writes the smallest long for a missing value, and others the largest for "never".
    boolean isPlaceholder = count == Long.MIN_VALUE || count == Long.MAX_VALUE;
    if (check.isForTimeColumn()
        || type == DataType.TIMESTAMP
        || (check == TimeCheck.UNIT && !isPlaceholder)) {
      long millis = checked(format.isEpochMillis() ? count : format.toMillis(count));
      if (check == TimeCheck.UNIT) {
        units.check(count, millis);
      }
    }
  }

  private static long whole(BigDecimal count) {
    return count.setScale(0, RoundingMode.DOWN).longValueExact();
  }

  private long checked(long millis) {
    if (!check.allows(millis)) {
      throw new BadValueException(check.complaint(millis), check == TimeCheck.WHOLE_FILE);
    }
    return millis;
  }

  private static OptionalLong match(@Nullable TimeFormat pattern, char[] text, int from, int to) {
    try {
      return pattern == null
          ? OptionalLong.empty()
          : OptionalLong.of(pattern.read(new String(text, from, to - from)));
    } catch (TimeFormat.ShortYearException e) {
      if (isNumber(text, from, to)) {
        return OptionalLong.empty();
      }
      throw new BadValueException(String.valueOf(e.getMessage()));
    } catch (IllegalArgumentException e) {
      return OptionalLong.empty();
    }
  }

  private static boolean isNumber(char[] text, int from, int to) {
    int points = 0;
    for (int i = text[from] == '-' ? from + 1 : from; i < to; i++) {
      char c = text[i];
      if ((c < '0' || c > '9') && c != 'e' && c != 'E' && c != '+' && (c != '.' || ++points > 1)) {
        return false;
      }
    }
    return true;
  }

  private static boolean hasPoint(char[] text, int from, int to) {
    for (int i = from; i < to; i++) {
      if (text[i] == '.') {
        return true;
      }
    }
    return false;
  }
}
