package dev.cuvee.controller.upkeep.retention;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import dev.cuvee.controller.state.catalog.History;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;

/**
 * Keeps files in place for Iceberg readers, which do not look in the trash. A snapshot is offered
 * for the trash period after it was superseded, and its files stay for a grace period after that. A
 * table that nobody has read for as long is not held.
 */
public record ReaderHolds(RetentionSettings settings) {
  /** How long a superseded snapshot is offered. A stream needs it to find where it stopped. */
  public Duration history(TableSnapshot table) {
    return Comparators.max(settings.trashLifeOf(table), grace());
  }

  /** How long a file stays at the path that a reader was given. */
  public Duration grace() {
    return settings.readerGrace();
  }

  /** One write to the catalog covers the loads of this long, which may all get the same answer. */
  public Duration lease() {
    return grace().dividedBy(10);
  }

  /** Whether a reader may still need a file that the entry hides. */
  boolean holds(TableSnapshot table, LineageEntry entry, Instant now) {
    if (table.iceberg().isEmpty() || History.lastVersion(entry) <= table.retiredThroughVersion()) {
      return false;
    }
    long sinceMs = Math.min(entry.getTimestampMs(), table.iceberg().get().getReadUntilMs());
    return Instant.ofEpochMilli(sinceMs)
        .plus(history(table))
        .plus(lease())
        .plus(grace())
        .isAfter(now);
  }

  /** The hidden files that have spent their trash period in the table's folder. */
  Set<String> spentInPlace(TableSnapshot table, Instant now) {
    long throughMs = now.minus(settings.trashLifeOf(table)).toEpochMilli();
    return table.iceberg().stream()
        .flatMap(read -> table.lineage().stream())
        .filter(entry -> entry.getTimestampMs() <= throughMs)
        .flatMap(entry -> table.hiddenBy(entry).stream())
        .map(SegmentRecord::getFile)
        .collect(toSet());
  }
}
