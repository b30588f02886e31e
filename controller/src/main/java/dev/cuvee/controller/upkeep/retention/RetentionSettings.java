package dev.cuvee.controller.upkeep.retention;

import dev.cuvee.controller.queue.timers.PropertyValues;
import dev.cuvee.format.InvalidInputException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's retention settings.
 *
 * @param period the pause between runs; zero or less for none
 * @param trashLife how long a file stays in the trash, unless its table says otherwise
 * @param orphanLife how long a file that the catalog does not name is left alone; null for ever
 */
public record RetentionSettings(
    Duration initialDelay, Duration period, Duration trashLife, @Nullable Duration orphanLife) {
  private static final String SWEEP_KEY =
      "controller.retentionManager.untrackedSegmentDeletionEnabled";
  private static final String ORPHAN_KEY =
      "controller.retentionManager.untrackedSegmentsRetentionTimeInDays";
  private static final String TRASH_KEY = "controller.deleted.segments.retentionInDays";

  /** Reads Pinot's controller properties. */
  public static RetentionSettings from(Map<String, String> properties) {
    Duration period =
        PropertyValues.period(properties, "controller.retention.frequencyPeriod", "s", "6h");
    Duration delay =
        PropertyValues.period(
            properties, "controller.retentionManager.initialDelayInSeconds", "s", "5m");
    Duration trashLife = life(properties, TRASH_KEY, "7d");
    boolean sweeps = PropertyValues.flag(properties, SWEEP_KEY).orElse(true);
    return new RetentionSettings(
        delay.compareTo(period) < 0 ? delay : period,
        period,
        trashLife,
        sweeps ? life(properties, ORPHAN_KEY, "3d") : null);
  }

  private static Duration life(Map<String, String> properties, String key, String absent) {
    Duration life = PropertyValues.period(properties, key, "d", absent);
    if (life.isNegative()) {
      throw new InvalidInputException(key + " is negative; use 0 or more");
    }
    return life;
  }
}
