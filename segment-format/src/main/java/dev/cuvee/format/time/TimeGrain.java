package dev.cuvee.format.time;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.math.LongMath;
import dev.cuvee.format.InvalidInputException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Cuts time into half-open steps, by the wall clock of a zone: a merge's buckets, or its rounding.
 *
 * <p>Steps count from 1970-01-01 local time, so {@code 7d} starts on a Thursday, as in Pinot, while
 * {@code P1W} starts on a Monday. A local day lasts 23 or 25 hours when the clocks change.
 */
public final class TimeGrain {
  private static final long DAY_MS = 86_400_000L;
  private static final long FIRST_MONDAY_MS = 4 * DAY_MS;
  private static final long MAX_STEP_MS = 1_000 * 366 * DAY_MS;

  private final String period;
  private final ZoneId zone;
  private final long months;
  private final long stepMs;

  /** A border, by the wall clock: milliseconds since 1970-01-01T00:00 local time. */
  private final long originMs;

  private TimeGrain(String period, ZoneId zone, long months, long stepMs, long originMs) {
    this.period = period;
    this.zone = zone.normalized();
    this.months = months;
    this.stepMs = stepMs;
    this.originMs = originMs;
    boolean oneKind = (months > 0 && stepMs == 0) || (months == 0 && stepMs > 0);
    if (!oneKind || nominalMs() > MAX_STEP_MS) {
      throw invalid(period);
    }
  }

  /** Takes Pinot's periods ({@code 1d}, {@code 90m}) and ISO 8601's ({@code P1M}, {@code PT6H}). */
  public static TimeGrain of(String period, ZoneId zone) {
    String text = period.strip().toUpperCase(Locale.ROOT);
    try {
      if (!text.startsWith("P")) {
        return new TimeGrain(period.strip(), zone, 0, Periods.parse(text).toMillis(), 0);
      }
      if (text.contains("T")) {
        return new TimeGrain(text, zone, 0, Duration.parse(text).toMillis(), 0);
      }
      Period calendar = Period.parse(text);
      long origin = text.endsWith("W") ? FIRST_MONDAY_MS : 0;
      return new TimeGrain(
          text, zone, calendar.toTotalMonths(), calendar.get(ChronoUnit.DAYS) * DAY_MS, origin);
    } catch (DateTimeParseException | ArithmeticException | InvalidInputException e) {
      throw invalid(period);
    }
  }

  /** The same steps, moved so that one starts at this time. */
  public TimeGrain withOrigin(long millis) {
    LocalDateTime local = LocalDateTime.ofInstant(instant(millis), zone);
    return new TimeGrain(withoutOrigin() + "@" + local, zone, months, stepMs, wallClockMs(local));
  }

  private String withoutOrigin() {
    return period.replaceFirst("@.*", "");
  }

  private static long wallClockMs(LocalDateTime local) {
    return local.toInstant(ZoneOffset.UTC).toEpochMilli();
  }

  /** Takes what {@link #toString} gives: a period, any {@code @origin}, and any zone but UTC. */
  @JsonCreator
  public static TimeGrain parse(String text) {
    String[] parts = text.split(" ", 2);
    String[] steps = parts[0].split("@", 2);
    TimeGrain plain = of(steps[0], parts.length == 2 ? Zones.parse(parts[1]) : ZoneOffset.UTC);
    return steps.length == 1
        ? plain
        : new TimeGrain(
            parts[0],
            plain.zone,
            plain.months,
            plain.stepMs,
            wallClockMs(LocalDateTime.parse(steps[1])));
  }

  private static InvalidInputException invalid(String period) {
    return new InvalidInputException(
        "'" + period + "' is not a positive period; use one such as 1h, 1d, 30d, P1W or P1M");
  }

  /** The start of the step that holds the time. */
  public long floor(long millis) {
    if (followsCalendar()) {
      return border(calendarStep(millis));
    }
    long start = wallClockFloor(millis);
    if (zone instanceof ZoneOffset) {
      return start;
    }
    ZoneOffsetTransition change = zone.getRules().previousTransition(instant(millis + 1));
    if (change == null || change.getInstant().toEpochMilli() <= start) {
      return start;
    }
    long changeMs = change.getInstant().toEpochMilli();
    boolean skippedABorder = changeMs - start <= change.getDuration().toMillis();
    return skippedABorder ? changeMs : floor(changeMs - 1);
  }

  /** The end of the step that holds the time, which is the start of the next. */
  public long next(long millis) {
    if (followsCalendar()) {
      return border(calendarStep(millis) + 1);
    }
    if (zone instanceof ZoneOffset) {
      return wallClockFloor(millis) + stepMs;
    }

    long end = wallClockFloor(millis) + stepMs;
    ZoneOffsetTransition change = zone.getRules().nextTransition(instant(millis));
    if (change == null || change.getInstant().toEpochMilli() > end) {
      return end;
    }
    long changeMs = change.getInstant().toEpochMilli();
    return floor(changeMs) == changeMs ? changeMs : next(changeMs);
  }

  /** A step's usual length, to order grains by. A month counts as 30.44 days. */
  public long nominalMs() {
    return stepMs + months * 2_629_746_000L;
  }

  /** A length that divides every border, so that a border can be kept as a small number. */
  public long quantumMs() {
    long local = LongMath.gcd(months > 0 ? DAY_MS : stepMs, Math.abs(originMs));
    return zone instanceof ZoneOffset offset
        ? LongMath.gcd(local, Math.abs(offset.getTotalSeconds() * 1000L))
        : LongMath.gcd(local, 1000);
  }

  private long wallClockFloor(long millis) {
    ZoneOffset offset =
        zone instanceof ZoneOffset fixed ? fixed : zone.getRules().getOffset(instant(millis));
    return millis - Math.floorMod(millis + offset.getTotalSeconds() * 1000L - originMs, stepMs);
  }

  private boolean followsCalendar() {
    return months > 0 || (stepMs % DAY_MS == 0 && !(zone instanceof ZoneOffset));
  }

  /** Counts the steps from the origin to the one that holds the time, starting from a guess. */
  private long calendarStep(long millis) {
    long step = Math.floorDiv(millis - originMs, nominalMs());
    while (border(step) > millis) {
      step--;
    }
    while (border(step + 1) <= millis) {
      step++;
    }
    return step;
  }

  private long border(long step) {
    LocalDateTime local =
        LocalDateTime.ofInstant(instant(originMs), ZoneOffset.UTC)
            .plusMonths(step * months)
            .plusDays(step * (stepMs / DAY_MS));
    return local.atZone(zone).toInstant().toEpochMilli();
  }

  private static Instant instant(long millis) {
    return Instant.ofEpochMilli(millis);
  }

  @JsonValue
  @Override
  public String toString() {
    return zone.equals(ZoneOffset.UTC) ? period : period + " " + zone.getId();
  }

  /** Grains are equal if they cut alike, however they were spelt. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TimeGrain grain
        && months == grain.months
        && stepMs == grain.stepMs
        && originMs == grain.originMs
        && zone.equals(grain.zone);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(nominalMs()) * 31 + zone.hashCode();
  }
}
