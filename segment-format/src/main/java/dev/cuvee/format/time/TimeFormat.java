package dev.cuvee.format.time;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Strings;
import com.google.common.math.LongMath;
import dev.cuvee.format.InvalidInputException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.joda.time.DateTimeZone;
import org.joda.time.format.DateTimeFormat;
import org.joda.time.format.DateTimeFormatter;
import org.joda.time.format.DateTimeFormatterBuilder;
import org.joda.time.format.ISODateTimeFormat;
import org.jspecify.annotations.Nullable;

/**
 * How a date-time field writes a time: as a count of units since the epoch, or by a Joda pattern.
 * It takes Pinot's colon and pipe forms. Conversions throw {@link IllegalArgumentException} or
 * {@link ArithmeticException} for a value that is not a time in this format.
 */
public final class TimeFormat {
  private static final Pattern ZONE_SUFFIX = Pattern.compile("(.*?)\\s*tz\\((.*)\\)\\s*");
  private static final long YEAR_1000_MS = Instant.parse("1000-01-01T00:00:00Z").toEpochMilli();
  private static final long NANOS_PER_MILLI = 1_000_000;

  public static final TimeFormat TIMESTAMP = parse("TIMESTAMP");
  public static final TimeFormat DATE = parse("1:DAYS:EPOCH");

  private final String text;
  private final long millisPerTick;
  private final long ticksPerMilli;
  private final @Nullable DateTimeFormatter pattern;
  private final String patternText;
  private final ZoneId zone;

  private TimeFormat(
      String text,
      long nanosPerTick,
      @Nullable DateTimeFormatter pattern,
      String patternText,
      ZoneId zone) {
    // A tick lasts millisPerTick / ticksPerMilli ms; in lowest terms, so that products stay small.
    long common = LongMath.gcd(nanosPerTick, NANOS_PER_MILLI);
    this.text = text;
    this.millisPerTick = nanosPerTick / common;
    this.ticksPerMilli = NANOS_PER_MILLI / common;
    this.pattern = pattern;
    this.patternText = patternText;
    this.zone = zone;
  }

  @JsonCreator
  public static TimeFormat parse(String text) {
    try {
      return !text.isEmpty() && Character.isDigit(text.charAt(0))
          ? colonForm(text)
          : pipeForm(text);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new InvalidInputException(
          ("'%s' is not a time format (%s); use one such as 1:MILLISECONDS:EPOCH, EPOCH|DAYS or"
                  + " SIMPLE_DATE_FORMAT|yyyy-MM-dd")
              .formatted(text, e.getMessage()),
          e);
    }
  }

  private static TimeFormat colonForm(String text) {
    String[] parts = text.split(":", 4);
    String pattern = part(parts, 3, "");
    Matcher zoned = ZONE_SUFFIX.matcher(pattern);
    return switch (part(parts, 2, "")) {
      case "EPOCH" -> epoch(text, parts[1], parts[0]);
      case "TIMESTAMP" -> epoch(text, "MILLISECONDS", "1");
      case "SIMPLE_DATE_FORMAT" ->
          zoned.matches()
              ? patterned(text, zoned.group(1), zoned.group(2))
              : patterned(text, pattern, "UTC");
      default -> throw unknownKind();
    };
  }

  private static TimeFormat pipeForm(String text) {
    String[] parts = text.split("\\|", 3);
    return switch (parts[0]) {
      case "EPOCH" -> epoch(text, part(parts, 1, "MILLISECONDS"), part(parts, 2, "1"));
      case "TIMESTAMP" -> epoch(text, "MILLISECONDS", "1");
      case "SIMPLE_DATE_FORMAT" -> patterned(text, part(parts, 1, ""), part(parts, 2, "UTC"));
      default -> throw unknownKind();
    };
  }

  private static String part(String[] parts, int index, String absent) {
    return index < parts.length ? parts[index] : absent;
  }

  private static IllegalArgumentException unknownKind() {
    return new IllegalArgumentException("it needs EPOCH, TIMESTAMP or SIMPLE_DATE_FORMAT");
  }

  private static TimeFormat epoch(String text, String unit, String sizeText) {
    if (!unit.matches("(NANO|MICRO|MILLI)?SECONDS|MINUTES|HOURS|DAYS")) {
      throw new IllegalArgumentException("the unit must be from NANOSECONDS to DAYS");
    }
    if (!sizeText.matches("0*[1-9]\\d{0,8}")) {
      throw new IllegalArgumentException("the size must be a positive number");
    }
    long nanos = Math.multiplyExact(TimeUnit.valueOf(unit).toNanos(1), Long.parseLong(sizeText));
    return new TimeFormat(text, nanos, null, "", ZoneOffset.UTC);
  }

  private static TimeFormat patterned(String text, String pattern, String zoneName) {
    DateTimeFormatter formatter =
        pattern.isBlank()
            ? new DateTimeFormatterBuilder()
                .append(
                    ISODateTimeFormat.dateTime().getPrinter(),
                    ISODateTimeFormat.dateOptionalTimeParser().getParser())
                .toFormatter()
            : DateTimeFormat.forPattern(pattern.strip());
    ZoneId zone = Zones.parse(zoneName).normalized();
    DateTimeZone jodaZone =
        zone instanceof ZoneOffset offset
            ? DateTimeZone.forOffsetMillis(offset.getTotalSeconds() * 1000)
            : DateTimeZone.forTimeZone(TimeZone.getTimeZone(zone));
    return new TimeFormat(
        text,
        NANOS_PER_MILLI,
        formatter.withLocale(Locale.ENGLISH).withZone(jodaZone),
        pattern,
        zone);
  }

  /** Whether times are written by a pattern rather than counted from the epoch. */
  public boolean hasPattern() {
    return pattern != null;
  }

  /** The Joda pattern; empty for epoch counts and for ISO 8601. */
  public String patternText() {
    return patternText;
  }

  /** The zone of a time that names none: the pattern's, else UTC. */
  public ZoneId zone() {
    return zone;
  }

  /** Whether a stored number is already epoch milliseconds. */
  public boolean isEpochMillis() {
    return pattern == null && millisPerTick == 1 && ticksPerMilli == 1;
  }

  public long toMillis(long stored) {
    return pattern != null
        ? pattern.parseMillis(Long.toString(stored))
        : Math.floorDiv(Math.multiplyExact(stored, millisPerTick), ticksPerMilli);
  }

  /** A fraction of an epoch count is cut off. */
  public long toMillis(String stored) {
    if (pattern != null) {
      return pattern.parseMillis(stored);
    }
    BigDecimal count = new BigDecimal(stored);
    int wholeDigits = count.precision() - count.scale();
    if (wholeDigits > 19) {
      throw new ArithmeticException("long overflow");
    }
    return toMillis(wholeDigits <= 0 ? 0 : count.toBigInteger().longValueExact());
  }

  /**
   * As {@link #toMillis(String)}, for text from a user's file. Joda reads {@code 21} by {@code
   * yyyy} as the year 21, which is refused here unless it is written {@code 0021}.
   */
  public long read(String text) {
    long millis = toMillis(text);
    if (pattern != null && millis < YEAR_1000_MS) {
      int year = Instant.ofEpochMilli(millis).atZone(zone).getYear();
      if (year >= 0 && !text.contains(Strings.padStart(Integer.toString(year), 4, '0'))) {
        throw new ShortYearException(year);
      }
    }
    return millis;
  }

  /** As {@link #read}, with the digits of a second that Joda passes over: those after the third. */
  public Instant readInstant(String text) {
    Instant time = Instant.ofEpochMilli(read(text));
    if (!patternText.contains("SSSS")) {
      return time;
    }
    ZonedDateTime local = time.atZone(zone);
    String known =
        "%02d\\D?%03d".formatted(local.getSecond(), local.get(ChronoField.MILLI_OF_SECOND));
    Matcher finer = Pattern.compile(known + "(\\d{1,6})(?!\\d)").matcher(text);
    return finer.find()
        ? time.plusNanos(Long.parseLong(Strings.padEnd(finer.group(1), 6, '0')))
        : time;
  }

  /** Text that fits a pattern only with a year of fewer than four digits. */
  public static final class ShortYearException extends IllegalArgumentException {
    ShortYearException(int year) {
      super("would be in the year " + year + "; in a pattern, a year of two digits is yy");
    }
  }

  /** The time as a number field stores it. What the format cannot show is dropped. */
  public long toNumber(long millis) {
    return pattern != null
        ? Long.parseLong(pattern.print(millis))
        : Math.floorDiv(Math.multiplyExact(millis, ticksPerMilli), millisPerTick);
  }

  /** How many of the format's units a part of a millisecond holds. */
  public long unitsIn(int nanos) {
    return nanos * ticksPerMilli / NANOS_PER_MILLI / millisPerTick;
  }

  /** A count's unit lasts this many milliseconds, divided by {@link #ticksPerMilli}. */
  public long millisPerTick() {
    return millisPerTick;
  }

  public long ticksPerMilli() {
    return ticksPerMilli;
  }

  /** The time as a STRING field stores it. What the format cannot show is dropped. */
  public String toText(long millis) {
    return pattern != null ? pattern.print(millis) : Long.toString(toNumber(millis));
  }

  /** The format as it was written. */
  @JsonValue
  @Override
  public String toString() {
    return text;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TimeFormat format && text.equals(format.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }
}
