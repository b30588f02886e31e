package dev.cuvee.controller.upkeep.retention;

import static java.util.Objects.requireNonNullElse;

import dev.cuvee.controller.state.catalog.TableSnapshot;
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
 * @param readerGrace how long a file stays at the path that an Iceberg reader was given
 */
public record RetentionSettings(
    Duration initialDelay,
    Duration period,
    Duration trashLife,
    @Nullable Duration orphanLife,
    Duration readerGrace) {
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
        settings.flag(SWEEP_KEY, true) ? days(settings, ORPHAN_KEY, 3) : null,
        settings
            .get("controller.iceberg.gracePeriod", Settings::period)
            .orElse(Duration.ofHours(1)));
  }

  public Duration trashLifeOf(TableSnapshot table) {
    return table.hasUsableConfig()
        ? requireNonNullElse(table.config().retention().deleted(), trashLife)
        : trashLife;
  }

  /** A period, or a bare number of days. */
  private static Duration days(Settings settings, String key, int absent) {
    return settings
        .get(key, text -> Settings.period(text.matches("-?\\d+") ? text + "d" : text))
        .orElse(Duration.ofDays(absent));
  }
}
