package dev.cuvee.format.text;

import dev.cuvee.format.time.TimeFormat;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Notices counts in the wrong unit, in a column that may hold any time. Such a count falls early in
 * 1970, where a true time, such as a birthday, may also fall.
 */
final class EpochUnits {
  private static final long YEAR_MS = Duration.ofDays(366).toMillis();
  private static final long QUARTER_HOUR_MS = Duration.ofMinutes(15).toMillis();

  /** The times from 1989 to 2071, in seconds. */
  private static final long MIN_SECONDS = 600_000_000;

  private static final long MAX_SECONDS = 3_200_000_000L;

  private final boolean isMillis;
  private final boolean isFinerThanSeconds;
  private long firstMs;

  EpochUnits(TimeFormat format) {
    this.isMillis = format.isEpochMillis();
    this.isFinerThanSeconds = !format.hasPattern() && format.toMillis(1) <= 1;
  }

  void check(long count, long millis) {
    if (!isFinerThanSeconds || count <= 0) {
      return;
    }
    String suspicion = firstMs == 0 ? suspicionOfFirst(count, millis) : suspicionOfLater(millis);
    if (suspicion != null) {
      throw new BadValueException(
          "is %s in the field's unit, and looks like %s; write it as a date, or if it is right, set ingestionConfig.segmentTimeValueCheck to false"
              .formatted(Instant.ofEpochMilli(millis), suspicion),
          true);
    }
    if (firstMs == 0) {
      firstMs = millis;
    }
  }

  /**
   * What the column's first count seems to be, if not a time in the field's unit. A wrong unit is
   * usually wrong in every row, so only its size can show it.
   */
  private @Nullable String suspicionOfFirst(long count, long millis) {
    if (isMillis && count >= 20_000 && count < 80_000) {
      return "a spreadsheet's day number";
    } else if (isMillis && count >= 19_000_101 && count <= 21_001_231) {
      return "a date written yyyyMMdd";
    } else if (isRecentSeconds(count)) {
      return "seconds";
    }
    return isRecentSeconds(millis) ? "a count of larger units" : null;
  }

  /**
   * A later count is suspect if it is not a round time, and a larger unit would put it within a
   * year of the first.
   */
  private @Nullable String suspicionOfLater(long millis) {
    if (millis >= MAX_SECONDS || millis % QUARTER_HOUR_MS == 0 || firstMs < MAX_SECONDS) {
      return null;
    }
    boolean isNearFirst =
        Math.abs(millis * 1_000 - firstMs) < YEAR_MS
            || Math.abs(millis * 1_000_000 - firstMs) < YEAR_MS;
    return isNearFirst ? "a count of larger units than the times above it" : null;
  }

  private static boolean isRecentSeconds(long count) {
    return count >= MIN_SECONDS && count < MAX_SECONDS;
  }
}
