package dev.cuvee.broker.view;

import static dev.cuvee.broker.syntax.SqlText.literal;

import dev.cuvee.format.time.TimeFormat;
import java.time.Instant;
import java.time.LocalDate;

/**
 * A table's time column with its DuckDB type. It converts between stored times and epoch
 * milliseconds.
 */
public record TableTime(String column, String type, TimeFormat format) {
  /** The SQL for a stored time in epoch milliseconds. */
  public String millis(String stored) {
    if (isTemporal()) {
      // DuckDB rounds to the nearest millisecond, and a segment's range rounds down.
      return "(epoch_ms(%1$s) - (epoch_us(%1$s) < epoch_ms(%1$s) * 1000)::BIGINT)"
          .formatted(stored);
    } else if (format.isEpochMillis() && type.equals("BIGINT")) {
      return stored;
    }
    String whole = isReal() ? "trunc(" + stored + ")::BIGINT" : stored;
    return "%s(%s::VARCHAR, %s)".formatted(JavaFunctions.MILLIS, whole, literal(format.toString()));
  }

  /**
   * The same with the fraction of a millisecond, as a rollup keeps a first or last value's time.
   */
  public String preciseMillis(String stored) {
    if (isTemporal()) {
      return "(epoch_us(" + stored + ") / 1000)";
    }
    return format.hasPattern() || type.equals("VARCHAR")
        ? millis(stored)
        : "(%s::DOUBLE * %d / %d)"
            .formatted(stored, format.millisPerTick(), format.ticksPerMilli());
  }

  /** The SQL for the value that the column stores for a time in epoch milliseconds. */
  public String stored(String millis) {
    return format.hasPattern()
        ? typed("%s(%s, %s)".formatted(JavaFunctions.TIME_TEXT, millis, literal(format.toString())))
        : typed(count(millis, "floor"));
  }

  /** The SQL for the last value that the column can store before a time in epoch milliseconds. */
  public String storedBefore(String millis, boolean withMicros) {
    if (format.hasPattern()) {
      return stored(millis + " - 1");
    } else if (isTimestamp() && withMicros) {
      return "make_timestamptz((%s)::BIGINT * 1000 - 1)".formatted(millis);
    }
    return isReal()
        ? "nextafter(%s, '-inf'::%s)".formatted(typed(count(millis, "ceil")), type)
        : typed(count(millis, "ceil") + " - 1");
  }

  /** A time as a user would write it in a comparison with the column. */
  public String literalOf(long millis) {
    if (isTimestamp()) {
      String iso = Instant.ofEpochMilli(format.toNumber(millis)).toString();
      return literal(iso.replace('T', ' ').replace("Z", ""));
    }
    if (isDate()) {
      return literal(dayOf(millis));
    }
    return type.equals("VARCHAR")
        ? literal(format.toText(millis))
        : Long.toString(format.toNumber(millis));
  }

  /**
   * As the catalog writes a bound: no less than any value that the column stores up to this time.
   */
  public String upperBound(long millis) {
    if (isDate()) {
      return dayOf(millis);
    }
    return format.hasPattern()
        ? format.toText(millis)
        : Long.toString(format.toNumber(millis + 1) + 1);
  }

  /** Whether a later time is never a smaller value. In the pattern {@code dd/MM/yyyy} it can be. */
  public boolean sortsByTime() {
    if (!format.hasPattern()) {
      return true;
    }
    String fields = format.patternText().replaceAll("'[^']*'|[^A-Za-z]", "");
    return format.zone().getRules().isFixedOffset()
        && fields.matches("(yyyy(MM(dd(HH(mm(ss(SSS)?)?)?)?)?)?Z*)?");
  }

  /** Whether SQL's functions of dates and times take the column. */
  public boolean isTemporal() {
    return isTimestamp() || isDate();
  }

  private boolean isTimestamp() {
    return type.equals("TIMESTAMPTZ");
  }

  private boolean isDate() {
    return type.equals("DATE");
  }

  private String dayOf(long millis) {
    return LocalDate.ofEpochDay(format.toNumber(millis)).toString();
  }

  private boolean isReal() {
    return type.equals("FLOAT") || type.equals("DOUBLE");
  }

  /** Milliseconds in the format's unit. */
  private String count(String millis, String rounding) {
    long unitMs = format.toMillis(1);
    return unitMs > 1
        ? "%s((%s) / %d)::BIGINT".formatted(rounding, millis, unitMs)
        : "(%s) * %d".formatted(millis, format.toNumber(1));
  }

  private String typed(String value) {
    if (isDate()) {
      return "(DATE '1970-01-01' + (%s)::INTEGER)".formatted(value);
    }
    return isTimestamp()
        ? "make_timestamptz((%s)::BIGINT * 1000)".formatted(value)
        : "(%s)::%s".formatted(value, type);
  }
}
