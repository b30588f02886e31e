package dev.cuvee.format.transform;

import dev.cuvee.format.text.Coercions;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Values;
import dev.cuvee.format.time.PatternFaults;
import dev.cuvee.format.time.TimeFormat;
import dev.cuvee.format.time.Zones;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Pinot's conversions between epoch counts, dates and text. */
final class TimeFunctions {
  private static final Pattern EPOCH =
      Pattern.compile("(from|to)epoch(seconds|minutes|hours|days)(bucket|rounded)?");

  private TimeFunctions() {}

  static Optional<Formula> epoch(Call call) {
    Matcher name = EPOCH.matcher(call.canonicalName());
    if (!name.matches()) {
      return Optional.empty();
    }
    String variant = name.group(3);
    int count = variant == null ? 1 : 2;
    call.takes(count, count);
    long size = variant == null ? 1 : call.positive(1);
    long stepMs = unit(name.group(2)).toMillis(size);
    boolean rounded = "rounded".equals(variant);
    if (name.group(1).equals("to")) {
      return Optional.of(
          call.on(0, (as, millis) -> as.whole(millis) / stepMs * (rounded ? size : 1)));
    }
    return rounded
        ? Optional.empty()
        : Optional.of(call.on(0, (as, steps) -> inMillis(as, steps, stepMs)));
  }

  /** A file's typed time has no unit to convert from. */
  private static long inMillis(Coercions as, Object count, long unitMs) {
    return Math.multiplyExact(as.whole(count), count instanceof Temporal ? 1 : unitMs);
  }

  static Formula fromDateTime(Call call) {
    TimeFormat format = pattern(call);
    return call.on(
        0,
        (as, text) ->
            text instanceof Temporal time
                ? Values.millis(time, format.zone())
                : format.read(Values.text(text).strip()));
  }

  static Formula toDateTime(Call call) {
    TimeFormat format = pattern(call);
    return call.on(0, (as, millis) -> format.toText(as.whole(millis)));
  }

  /** What is wrong with the pattern of a call that has one. */
  static Optional<String> patternFault(Call call) {
    Optional<String> fault =
        switch (call.canonicalName()) {
          case "fromdatetime" -> PatternFaults.inReading(pattern(call));
          case "todatetime" -> PatternFaults.in(pattern(call));
          default -> Optional.empty();
        };
    return fault.map(
        cause -> "%s has the pattern '%s'; %s".formatted(call.name(), call.literal(1), cause));
  }

  private static TimeFormat pattern(Call call) {
    return TimeFormat.parse(
        "1:DAYS:SIMPLE_DATE_FORMAT:%s tz(%s)".formatted(call.literal(1), call.literal(2, "UTC")));
  }

  /**
   * {@code dateTrunc(unit, time, inputUnit, zone, outputUnit)}; the output's unit is the input's.
   */
  static Formula dateTrunc(Call call) {
    UnaryOperator<ZonedDateTime> floor = floor(call.literal(0));
    TimeUnit input = unit(call.literal(2, "MILLISECONDS"));
    ZoneId zone = Zones.parse(call.literal(3, "UTC"));
    TimeUnit output = unit(call.literal(4, input.name()));
    return call.on(
        1,
        (as, time) -> {
          long millis = time instanceof Temporal ? as.whole(time) : input.toMillis(as.whole(time));
          long start =
              floor.apply(Instant.ofEpochMilli(millis).atZone(zone)).toInstant().toEpochMilli();
          return output.convert(start, TimeUnit.MILLISECONDS);
        });
  }

  private static UnaryOperator<ZonedDateTime> floor(String unit) {
    return switch (unit.toLowerCase(Locale.ROOT)) {
      case "millisecond" -> time -> time;
      case "second" -> time -> time.truncatedTo(ChronoUnit.SECONDS);
      case "minute" -> time -> time.truncatedTo(ChronoUnit.MINUTES);
      case "hour" -> time -> time.truncatedTo(ChronoUnit.HOURS);
      case "day" -> startOf(day -> day);
      case "week" -> startOf(day -> day.with(DayOfWeek.MONDAY));
      case "month" -> startOf(day -> day.withDayOfMonth(1));
      case "quarter" -> startOf(day -> day.with(IsoFields.DAY_OF_QUARTER, 1));
      case "year" -> startOf(day -> day.withDayOfYear(1));
      default ->
          throw new IllegalArgumentException(
              "has the unit %s; use millisecond, second, minute, hour, day, week, month, quarter or year"
                  .formatted(Excerpts.of(unit)));
    };
  }

  private static UnaryOperator<ZonedDateTime> startOf(UnaryOperator<LocalDate> firstDay) {
    return time -> firstDay.apply(time.toLocalDate()).atStartOfDay(time.getZone());
  }

  private static TimeUnit unit(String name) {
    return Arrays.stream(TimeUnit.values())
        .filter(unit -> unit.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "has the unit "
                        + Excerpts.of(name)
                        + "; use one such as SECONDS or MILLISECONDS"));
  }
}
