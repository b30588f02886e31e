package dev.cuvee.format.text;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.TimeRange;
import java.time.Instant;

/** Which times a column may hold. A time far from today nearly always has the wrong unit. */
public enum TimeCheck {
  /** For default values, which may be placeholders such as the smallest long. */
  NONE(Long.MIN_VALUE, Long.MAX_VALUE, ""),
  /**
   * For other columns than the time column, when its checks are off. SQL cannot show every long as
   * a timestamp. The range has a day to spare, for 9999-12-31 in any zone.
   */
  CALENDAR(-62_135_683_200_000L, 253_402_387_199_999L, "the years 1 to 9999"),
  /** For other columns, when the checks are on: a sign of the wrong unit is refused too. */
  UNIT(CALENDAR.minMs, CALENDAR.maxMs, CALENDAR.range),
  /** With both of the table's checks off, a time must still have a calendar date. */
  ANY_YEAR(-62_135_596_800_000L, 253_402_300_799_999L, "the years 1 to 9999"),
  /** {@code rowTimeValueCheck}: a time outside the range makes a bad row. */
  EACH_ROW(31_536_000_000L, 3_187_296_000_000L, "1971 to 2071"),
  /** {@code segmentTimeValueCheck}: it refuses the file, even under {@code continueOnError}. */
  WHOLE_FILE(31_536_000_000L, 3_187_296_000_000L, "1971 to 2071");

  private final long minMs;
  private final long maxMs;
  private final String range;

  TimeCheck(long minMs, long maxMs, String range) {
    this.minMs = minMs;
    this.maxMs = maxMs;
    this.range = range;
  }

  /** Given the time column's check, the one for the table's other columns. */
  public TimeCheck forOtherColumns() {
    return this == ANY_YEAR ? CALENDAR : UNIT;
  }

  public boolean isForTimeColumn() {
    return this != NONE && this != CALENDAR && this != UNIT;
  }

  /** Checks a segment that was built elsewhere. */
  public void check(String segment, TimeRange times) {
    for (long millis : new long[] {times.startMs(), times.endMs()}) {
      if (!allows(millis)) {
        throw new InvalidInputException("segment " + segment + ": a time " + complaint(millis));
      }
    }
  }

  public boolean allows(long millis) {
    return millis >= minMs && millis <= maxMs;
  }

  String complaint(long millis) {
    String fault =
        "is %s, outside %s; does the field's format have the right unit (seconds or milliseconds)?"
            .formatted(Instant.ofEpochMilli(millis), range);
    return switch (this) {
      case EACH_ROW -> fault + " If so, turn off rowTimeValueCheck and segmentTimeValueCheck";
      case WHOLE_FILE -> fault + " If so, set ingestionConfig.segmentTimeValueCheck to false";
      default -> fault;
    };
  }
}
