package dev.cuvee.format.time;

import com.google.common.base.Preconditions;
import dev.cuvee.format.InvalidInputException;
import java.time.Instant;
import org.joda.time.Period;
import org.joda.time.chrono.ISOChronology;
import org.joda.time.format.ISODateTimeFormat;

/** A span of time that a user names, in epoch milliseconds. Its end is not part of it. */
public record Interval(long startMs, long endMs) {
  /** Reads two ISO 8601 times with a slash between them. Either may be a period, such as P1D. */
  public static Interval parse(String text) {
    String[] ends = text.split("/", -1);
    if (ends.length != 2) {
      throw invalid(text);
    }
    try {
      long start = isPeriod(ends[0]) ? shift(ends[1], ends[0], -1) : millis(ends[0]);
      long end = isPeriod(ends[1]) ? shift(ends[0], ends[1], 1) : millis(ends[1]);
      if (start < end) {
        return new Interval(start, end);
      }
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw invalid(text);
    }
    throw invalid(text);
  }

  private static boolean isPeriod(String text) {
    return text.strip().startsWith("P");
  }

  private static long shift(String time, String period, int times) {
    return ISOChronology.getInstanceUTC().add(Period.parse(period.strip()), millis(time), times);
  }

  /** Reads an ISO 8601 date or time. Without an offset it is UTC. */
  public static long millis(String time) {
    try {
      // Joda would take 20240301 for a year.
      Preconditions.checkArgument(time.strip().matches("\\d{4}(-.*)?"));
      return ISODateTimeFormat.dateOptionalTimeParser()
          .withZoneUTC()
          .parseMillis(time.strip().replace(' ', 'T'));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "'" + time + "' is not a time such as 2024-03-01 or 2024-03-01T12:00Z", e);
    }
  }

  private static InvalidInputException invalid(String text) {
    return new InvalidInputException(
        "'%s' is not an interval; give a start and a later end, such as 2024-03-01/2024-03-02 for one day"
            .formatted(text));
  }

  public boolean encloses(Interval other) {
    return startMs <= other.startMs && other.endMs <= endMs;
  }

  public boolean overlaps(Interval other) {
    return startMs < other.endMs && other.startMs < endMs;
  }

  /** The shortest interval that encloses both. */
  public Interval span(Interval other) {
    return new Interval(Math.min(startMs, other.startMs), Math.max(endMs, other.endMs));
  }

  /** As {@link #parse} reads it. */
  @Override
  public String toString() {
    return (Instant.ofEpochMilli(startMs) + "/" + Instant.ofEpochMilli(endMs))
        .replace("T00:00:00Z", "");
  }
}
