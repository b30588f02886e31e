package dev.cuvee.format.text;

import dev.cuvee.format.time.TimeFormat;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the spellings of a date that can mean only one day: year first, or with the month's name. A
 * time of day and an offset may follow. It scans by hand because {@code DateTimeFormatter} takes
 * longer over one cell than the rest of a row takes.
 */
final class DateParser {
  private static final Pattern DAY_MONTH_YEAR =
      Pattern.compile("(?<day>\\d\\d?)\\.?[ -](?<month>\\p{Alpha}{3,9})\\.?[ -](?<year>\\d{4}),?");
  private static final Pattern MONTH_DAY_YEAR =
      Pattern.compile("(?<month>\\p{Alpha}{3,9})\\.? (?<day>\\d\\d?),? (?<year>\\d{4}),?");
  private static final Pattern YEAR_LAST = Pattern.compile("\\d\\d?[-/.]\\d\\d?[-/.]\\d\\d");

  private static final Pattern YEAR_LAST_PATTERN =
      Pattern.compile("(dd?|MM?)(?<mark>[-/.])(dd?|MM?)\\k<mark>[yY]{4}");

  private final ZoneRules rules;
  private final @Nullable YearLast yearLast;
  private char[] text = new char[0];
  private int position;
  private int end;

  /** A time without an offset is read in {@code zone}. */
  DateParser(ZoneId zone) {
    this(zone, null);
  }

  /**
   * A declared pattern such as {@code dd/MM/yyyy HH:mm} also settles the order of day and month in
   * dates that have another time of day, or none. Those are read in the pattern's zone.
   */
  DateParser(ZoneId zone, @Nullable TimeFormat declared) {
    this.rules = zone.getRules();
    Matcher order = YEAR_LAST_PATTERN.matcher(declared == null ? "" : declared.patternText());
    this.yearLast =
        declared != null && order.lookingAt()
            ? new YearLast(
                order.group().startsWith("d"),
                order.group("mark").charAt(0),
                declared.zone().getRules())
            : null;
  }

  private record YearLast(boolean isDayFirst, char mark, ZoneRules rules) {}

  Instant parse(char[] cell, int from, int to) {
    text = cell;
    position = from;
    end = to;
    try {
      boolean yearFirst = to - from > 4 && isDigit(from) && isDigit(from + 1) && isDigit(from + 2);
      YearLast order = yearFirst ? null : declaredOrder();
      LocalDate date =
          yearFirst ? yearFirstDate() : order != null ? yearLastDate(order) : namedMonthDate();
      boolean hasTime = accept('T') || skipSpaces();
      LocalTime time = hasTime ? timeOfDay() : LocalTime.MIDNIGHT;
      ZoneOffset offset = hasTime ? offset() : null;
      if (position < end) {
        throw notADate();
      }
      LocalDateTime local = date.atTime(time);
      ZoneRules zone = order == null ? rules : order.rules();

      return local.toInstant(offset == null ? zone.getOffset(local) : offset);
    } catch (DateTimeException e) {
      throw new BadValueException("is not a real date and time: " + e.getMessage());
    }
  }

  private LocalDate yearFirstDate() {
    int year = number(4, 4);
    char separator = text[position];
    expect(separator == '/' || separator == '.' ? separator : '-');
    int month = number(1, 2);
    expect(separator);
    return LocalDate.of(year, month, number(1, 2));
  }

  /** The declared order, if the cell starts as a date of that pattern does. */
  private @Nullable YearLast declaredOrder() {
    int mark = position + (isDigit(position + 1) ? 2 : 1);
    return yearLast != null && isDigit(mark + 1) && text[mark] == yearLast.mark() ? yearLast : null;
  }

  private LocalDate yearLastDate(YearLast order) {
    int first = number(1, 2);
    expect(order.mark());
    int second = number(1, 2);
    expect(order.mark());
    int year = number(4, 4);
    return order.isDayFirst()
        ? LocalDate.of(year, second, first)
        : LocalDate.of(year, first, second);
  }

  private LocalDate namedMonthDate() {
    String cell = new String(text, position, end - position);
    if (YEAR_LAST.matcher(cell).lookingAt()) {
      throw new BadValueException(
          "does not start with the year, so day and month could be mixed up; give its pattern, such as dd/MM/yyyy HH:mm, in the timePattern setting");
    }
    Matcher date = (isDigit(position) ? DAY_MONTH_YEAR : MONTH_DAY_YEAR).matcher(cell);
    if (date.lookingAt()) {
      position += date.end();
      for (Month month : Month.values()) {
        if (month.name().startsWith(date.group("month").toUpperCase(Locale.ROOT))) {
          return LocalDate.of(
              Integer.parseInt(date.group("year")), month, Integer.parseInt(date.group("day")));
        }
      }
    }
    throw notADate();
  }

  private LocalTime timeOfDay() {
    int hour = number(1, 2);
    expect(':');
    int minute = number(2, 2);
    int second = 0;
    int nanos = 0;
    if (accept(':')) {
      second = number(2, 2);
      if (accept('.') || accept(',')) {
        for (int weight = 100_000_000; isDigit(position); weight /= 10) {
          nanos += weight * (text[position++] - '0');
        }
      }
    }
    skipSpaces();
    boolean morning = acceptWord("AM");
    if (morning || acceptWord("PM")) {
      if (hour < 1 || hour > 12) {
        throw notADate();
      }
      hour = hour % 12 + (morning ? 0 : 12);
      skipSpaces();
    }
    return LocalTime.of(hour, minute, second, nanos);
  }

  private @Nullable ZoneOffset offset() {
    if (acceptWord("Z")) {
      return ZoneOffset.UTC;
    }
    boolean named = acceptWord("UTC") || acceptWord("GMT");
    int sign = accept('+') ? 1 : accept('-') ? -1 : 0;
    if (sign == 0) {
      return named ? ZoneOffset.UTC : null;
    }
    int hours = number(2, 2);
    int minutes = accept(':') || position < end ? number(2, 2) : 0;
    return ZoneOffset.ofHoursMinutes(sign * hours, sign * minutes);
  }

  private int number(int minDigits, int maxDigits) {
    int start = position;
    int value = 0;
    while (position - start < maxDigits && isDigit(position)) {
      value = value * 10 + text[position++] - '0';
    }
    if (position - start < minDigits) {
      throw notADate();
    }
    return value;
  }

  private boolean isDigit(int at) {
    return at < end && text[at] >= '0' && text[at] <= '9';
  }

  private boolean skipSpaces() {
    int start = position;
    while (position < end && Character.isSpaceChar(text[position])) {
      position++;
    }
    return position > start;
  }

  private boolean accept(char expected) {
    boolean found = position < end && text[position] == expected;
    position += found ? 1 : 0;
    return found;
  }

  private boolean acceptWord(String upperCase) {
    for (int i = 0; i < upperCase.length(); i++) {
      if (position + i >= end || Character.toUpperCase(text[position + i]) != upperCase.charAt(i)) {
        return false;
      }
    }
    position += upperCase.length();
    return true;
  }

  private void expect(char expected) {
    if (!accept(expected)) {
      throw notADate();
    }
  }

  private static BadValueException notADate() {
    return new BadValueException(
        "is not a time such as 2024-03-01 12:00:00; give another spelling's pattern in the timePattern setting");
  }
}
