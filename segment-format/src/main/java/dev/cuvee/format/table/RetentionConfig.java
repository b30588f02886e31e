package dev.cuvee.format.table;

import dev.cuvee.format.text.Settings;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * How long a table keeps things.
 *
 * @param rows the age at which a segment's newest row expires it; null to keep rows for ever
 * @param replaced how long a replaced segment stays in the table's folder
 * @param unfinished the age at which a replacement that is still in progress is reverted
 * @param deleted how long a file stays in the trash; null for the cluster's period
 */
public record RetentionConfig(
    @Nullable Duration rows, Duration replaced, Duration unfinished, @Nullable Duration deleted) {

  static RetentionConfig read(JsonSection segments) {
    Optional<TimeUnit> unit = segments.get("retentionTimeUnit", Settings.oneOf(TimeUnit.values()));
    Optional<Long> value = segments.get("retentionTimeValue", Settings::positiveLong);
    if (value.isPresent() && unit.isEmpty()) {
      throw segments.invalid("retentionTimeUnit", "it is required with retentionTimeValue");
    }
    return new RetentionConfig(
        value.map(amount -> Duration.ofMillis(unit.orElseThrow().toMillis(amount))).orElse(null),
        segments.get("replacedSegmentsRetentionPeriod", Settings::period).orElse(Duration.ZERO),
        segments
            .get("lineageEntryCleanupRetentionPeriod", Settings::period)
            .orElse(Duration.ofDays(1)),
        segments.get("deletedSegmentsRetentionPeriod", Settings::period).orElse(null));
  }
}
