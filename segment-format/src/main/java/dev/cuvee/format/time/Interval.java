package dev.cuvee.format.time;

import dev.cuvee.format.InvalidInputException;
import java.time.Instant;
import org.joda.time.format.ISODateTimeFormat;

/** A span of time that a user names, in epoch milliseconds. Its end is not part of it. */
public record Interval(long startMs, long endMs) {
  /**
   * Reads two ISO 8601 dates or times with a slash between them. Without an offset they are UTC.
   */
  public static Interval parse(String text) {
    String[] ends = text.split("/", -1);
    if (ends.length != 2) {
      throw invalid(text);
    }
    Interval interval = new Interval(millis(ends[0], text), millis(ends[1], text));
    if (interval.startMs >= interval.endMs) {
      throw invalid(text);
    }
    return interval;
  }

  private static long millis(String time, String interval) {
    // Joda would take 20240301 for a year.
    if (!time.strip().matches("\\d{4}(-.*)?")) {
      throw invalid(interval);
    }
    try {
      return ISODateTimeFormat.dateOptionalTimeParser()
          .withZoneUTC()
          .parseMillis(time.strip().replace(' ', 'T'));
    } catch (IllegalArgumentException e) {
      throw invalid(interval);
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
