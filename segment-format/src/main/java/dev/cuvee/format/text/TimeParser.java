package dev.cuvee.format.text;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.time.Micros;
import dev.cuvee.format.time.TimeFormat;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a date-time field, a TIMESTAMP or a DATE. A cell in the field's own format is stored as it
 * stands. One in the declared {@code timePattern}, or in a spelling that can mean only one time, is
 * rewritten in that format.
 */
public final class TimeParser implements ValueParser {
  private static final int NANOS_PER_MILLI = 1_000_000;
  private static final int NANOS_PER_MICRO = 1_000;

  private final TimeFormat format;
  private final TimeColumn column;
  private final ColumnVector vector;
  private final DataType type;
  private final TimeCheck check;
  private final boolean truncates;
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
    this.truncates = options.truncatesTimes();
    this.declaredPattern = options.timePattern();
    this.numbers = new NumberParser(column.name(), TextOptions.PLAIN);
    this.units = new EpochUnits(format);
    this.dates = new DateParser(format.zone(), declaredPattern);
  }

  @Override
  public boolean add(char[] text, int from, int to) {
    try {
      Optional<Instant> declared = matchDeclared(text, from, to);
      if (declared.isPresent()) {
        addTime(declared.get());
      } else if (format.hasPattern()) {
        addPatterned(text, from, to);
      } else if (isNumber(text, from, to)) {
        addCount(text, from, to);
      } else {
        addTime(dates.parse(text, from, to));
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
  private Optional<Instant> matchDeclared(char[] text, int from, int to) {
    if (declaredPattern == null || format.hasPattern() || !isNumber(text, from, to)) {
      return match(declaredPattern, text, from, to);
    }
    Optional<Instant> time =
        Boolean.FALSE.equals(numbersFitPattern)
            ? Optional.empty()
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
        addWhole(count);
      } else if (value instanceof Temporal time) {
        addTime(Values.instant(time, format.zone()));
      } else {
        return false;
      }
      return true;
    } catch (ArithmeticException | IllegalArgumentException e) {
      throw doesNotFit();
    }
  }

  /** A field with a format of its own keeps what that can show, since its owner chose it. */
  private void addTime(Instant time) {
    column.add(checked(time.toEpochMilli()), vector);
    int last = vector.valueCount() - 1;
    int nanos = time.get(ChronoField.NANO_OF_SECOND) % NANOS_PER_MILLI;
    if (type == DataType.TIMESTAMP) {
      vector.values()[last] += nanos / NANOS_PER_MICRO;
      refuseCut(
          nanos % NANOS_PER_MICRO != 0,
          "is finer than the microseconds that a TIMESTAMP holds; to keep it, make the field a LONG of 1:NANOSECONDS:EPOCH");
    } else if (type == DataType.DATE) {
      refuseCut(
          !time.truncatedTo(ChronoUnit.DAYS).equals(time),
          "has a time of day, which a DATE does not hold; to keep it, make the field a TIMESTAMP");
    } else if (type == DataType.LONG) {
      vector.values()[last] += format.unitsIn(nanos);
    }
  }

  private void refuseCut(boolean isCut, String cause) {
    if (isCut && !truncates) {
      throw new BadValueException(
          cause + ", or allow the cut with the truncateTimes setting", true);
    }
  }

  private void addWhole(long count) {
    vector.addLong(
        switch (type) {
          case INT, DATE -> Math.toIntExact(count);
          case TIMESTAMP -> Micros.ofMillis(count);
          default -> count;
        });
  }

  private BadValueException doesNotFit() {
    return new BadValueException(
        "does not fit a time of type %s in the format %s".formatted(type, format));
  }

  private void addPatterned(char[] text, int from, int to) {
    Optional<Instant> own = match(format, text, from, to);
    if (own.isPresent() && type == DataType.STRING) {
      checked(own.get().toEpochMilli());
      vector.addString(new String(text, from, to - from));
    } else if (own.isPresent()) {
      addTime(own.get());
    } else if (isNumber(text, from, to)) {
      throw new BadValueException("is not a time in the field's format, " + format);
    } else {
      addTime(dates.parse(text, from, to));
    }
  }

  /** A count of the format's units since the epoch. An INT or a LONG cuts off a fraction. */
  private void addCount(char[] text, int from, int to) {
    if (type.isFloating()) {
      double count = numbers.parseDouble(text, from, to, type == DataType.FLOAT);
      checkCount(whole(BigDecimal.valueOf(count)));
      vector.addDouble(count);
      return;
    }
    if (type == DataType.TIMESTAMP && hasPoint(text, from, to)) {
      BigDecimal millis = numbers.parseDecimal(text, from, to);
      long nanos = millis.remainder(BigDecimal.ONE).movePointRight(6).longValue();
      checkCount(whole(millis));
      addTime(Instant.ofEpochMilli(whole(millis)).plusNanos(nanos));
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
      addWhole(count);
    }
  }

  private void checkCount(long count) {
    // Pinot writes the smallest long for a missing value, and others the largest for "never".
    boolean isPlaceholder = count == Long.MIN_VALUE || count == Long.MAX_VALUE;
    if (check.isForTimeColumn()
        || type == DataType.TIMESTAMP
        || type == DataType.DATE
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

  private static Optional<Instant> match(
      @Nullable TimeFormat pattern, char[] text, int from, int to) {
    try {
      return pattern == null
          ? Optional.empty()
          : Optional.of(pattern.readInstant(new String(text, from, to - from)));
    } catch (TimeFormat.ShortYearException e) {
      if (isNumber(text, from, to)) {
        return Optional.empty();
      }
      throw new BadValueException(String.valueOf(e.getMessage()));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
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
