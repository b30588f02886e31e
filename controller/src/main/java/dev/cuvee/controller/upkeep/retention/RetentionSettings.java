package dev.cuvee.controller.upkeep.retention;

import dev.cuvee.format.text.Settings;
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
    Settings settings = new Settings(properties);
    Duration period =
        settings.seconds("controller.retention.frequencyPeriod").orElse(Duration.ofHours(6));
    Duration delay =
        settings
            .seconds("controller.retentionManager.initialDelayInSeconds")
            .orElse(Duration.ofMinutes(5));
    return new RetentionSettings(
        delay.compareTo(period) < 0 ? delay : period,
        period,
        days(settings, TRASH_KEY, 7),
        settings.flag(SWEEP_KEY, true) ? days(settings, ORPHAN_KEY, 3) : null);
  }

  /** A period, or a bare number of days. */
  private static Duration days(Settings settings, String key, int absent) {
    return settings
        .get(key, text -> Settings.period(text.matches("-?\\d+") ? text + "d" : text))
        .orElse(Duration.ofDays(absent));
  }
}
