package dev.cuvee.controller.retention;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.Periods;
import java.time.Duration;
import java.util.Map;

/**
 * The cluster's retention settings.
 *
 * @param period the pause between runs; zero or less for none
 * @param trashLife how long a file stays in the trash, unless its table says otherwise
 */
public record RetentionSettings(Duration initialDelay, Duration period, Duration trashLife) {
  private static final String TRASH_KEY = "controller.deleted.segments.retentionInDays";

  /** Reads Pinot's controller properties. */
  public static RetentionSettings from(Map<String, String> properties) {
    Duration period = period(properties, "controller.retention.frequencyPeriod", "s", "6h");
    Duration delay =
        period(properties, "controller.retentionManager.initialDelayInSeconds", "s", "5m");
    Duration trashLife = period(properties, TRASH_KEY, "d", "7d");
    if (trashLife.isNegative()) {
      throw new InvalidInputException(TRASH_KEY + " is negative; use 0 or more");
    }
    return new RetentionSettings(delay.compareTo(period) < 0 ? delay : period, period, trashLife);
  }

  private static Duration period(
      Map<String, String> properties, String key, String unitOfBareNumber, String absent) {
    String text = properties.getOrDefault(key, "").strip();
    try {
      return Periods.parse(
          text.isEmpty() ? absent : text.matches("-?\\d+") ? text + unitOfBareNumber : text);
    } catch (InvalidInputException e) {
      throw new InvalidInputException(key + ": " + e.getMessage(), e);
    }
  }
}
