package dev.cuvee.broker.answers;

import dev.cuvee.broker.view.Rollups.Tier;
import dev.cuvee.format.time.Rounding;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.TimeRange;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Stretches of time in which the loaded rows behind stored rows may have lain, as a table for SQL.
 */
final class Steps {
  /** Steps of one length that begin at equal distances, which keeps the SQL short. */
  private static final class Run {
    final long firstMs;
    final long lengthMs;
    long lastMs;
    long strideMs = 1;

    Run(long firstMs, long lengthMs) {
      this.firstMs = firstMs;
      this.lengthMs = lengthMs;
      lastMs = firstMs;
    }

    boolean extend(long startMs, long length) {
      boolean fits =
          length == lengthMs
              && startMs > lastMs
              && (lastMs == firstMs || startMs - lastMs == strideMs);
      if (fits) {
        strideMs = startMs - lastMs;
        lastMs = startMs;
      }
      return fits;
    }

    @Override
    public String toString() {
      return List.of(firstMs, lastMs + 1, strideMs, lengthMs).toString();
    }
  }

  private static final long MOST_STEPS = 1_000_000;

  private final Rounding rounding;
  private final NavigableSet<Long> clockChanges = new TreeSet<>();
  private final List<Run> runs = new ArrayList<>();

  /** The zones are those that the query turns times into. */
  Steps(Tier tier, Set<ZoneId> zones) {
    rounding = tier.rounding();
    for (TimeRange range : tier.times()) {
      zones.forEach(zone -> addClockChanges(zone, range));
    }
  }

  /**
   * Adds every step of the tier's segments, whether it has rows or not. False if that cannot be
   * done.
   */
  boolean addAll(List<TimeRange> ranges) {
    if (rounding.equals(Rounding.NONE)) {
      ranges.forEach(range -> add(range.startMs(), range.endMs() + 1));
      return true;
    }
    TimeGrain grain = rounding.lastGrain().orElse(null);
    if (grain == null
        || ranges.stream().mapToLong(range -> range.endMs() - range.startMs()).sum()
                / grain.nominalMs()
            > MOST_STEPS) {
      return false;
    }
    for (TimeRange range : ranges) {
      for (long start = grain.floor(range.startMs());
          start <= range.endMs();
          start = grain.next(start)) {
        addStored(start);
      }
    }
    return true;
  }

  void addStored(long storedMs) {
    long end = rounding.endOf(storedMs);
    add(storedMs, end);
    // Local time is at its highest just before the clocks go back, and at its lowest just after.
    for (long change : clockChanges.subSet(storedMs, false, end, false)) {
      add(storedMs, change);
      add(storedMs, change + 1);
    }
  }

  /**
   * A SELECT of {@code "$start"} and {@code "$end"}, in epoch milliseconds. The end is not
   * included.
   */
  String select() {
    return """
        SELECT "$start", "$start" + run[4] AS "$end"
        FROM (SELECT run, unnest(range(run[1], run[2], run[3])) AS "$start"
              FROM (SELECT unnest('%s'::BIGINT[][]) AS run))"""
        .formatted(runs);
  }

  private void add(long startMs, long endMs) {
    if (runs.isEmpty() || !runs.get(runs.size() - 1).extend(startMs, endMs - startMs)) {
      runs.add(new Run(startMs, endMs - startMs));
    }
  }

  /** A query may also read a stored time as the zone's wall clock, so those readings count too. */
  private void addClockChanges(ZoneId zone, TimeRange range) {
    Instant last = Instant.ofEpochMilli(rounding.endOf(range.endMs())).plus(Duration.ofDays(1));
    ZoneOffsetTransition change = zone.getRules().previousTransition(last);
    long firstMs = range.startMs() - Duration.ofDays(1).toMillis();
    while (change != null && change.getInstant().toEpochMilli() >= firstMs) {
      for (ZoneOffset offset :
          List.of(ZoneOffset.UTC, change.getOffsetBefore(), change.getOffsetAfter())) {
        clockChanges.add((change.toEpochSecond() + offset.getTotalSeconds()) * 1000);
      }
      change = zone.getRules().previousTransition(change.getInstant());
    }
  }
}
