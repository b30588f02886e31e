package dev.cuvee.controller.work.levels;

import static java.util.Objects.requireNonNull;

import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;

/**
 * How far each level is behind, as in Pinot: the whole buckets from its watermark to the earlier of
 * now less its buffer, and the end of the newest due bucket of the lowest level that holds data.
 */
public final class MergeDelay {
  private MergeDelay() {}

  /** Empty for a table that MergeRollupTask does not take. */
  public static Map<String, Long> bucketsByLevel(TableSnapshot table, Instant now) {
    MergePlanner planner = new MergePlanner(table.config(), now);
    List<MergeLevel> levels = planner.levels();
    Map<String, Long> delays = new LinkedHashMap<>();
    levels.forEach(level -> delays.put(level.name(), 0L));
    if (levels.isEmpty() || table.liveSegments().isEmpty()) {
      return delays;
    }
    Map<String, Long> watermarks = currentWatermarks(table, planner);
    long fromMs = Collections.min(watermarks.values());
    long dataEndMs = dueDataEndMs(table.liveSegments(), planner, fromMs, now);
    for (MergeLevel level : levels) {
      TimeGrain grain = level.bucket();
      long behindMs =
          Math.min(dueBeforeMs(level, now), grain.floor(dataEndMs))
              - requireNonNull(watermarks.get(level.name()));
      // Rounded, since months and local days differ in length.
      delays.put(level.name(), Math.max(0, Math.round((double) behindMs / grain.nominalMs())));
    }
    return delays;
  }

  /** Stored watermarks are as old as the last change, and a table that never ran has none. */
  private static Map<String, Long> currentWatermarks(TableSnapshot table, MergePlanner planner) {
    Map<String, Long> known = new HashMap<>(table.watermarks(MergeRollupConfig.TASK_TYPE));
    long firstMs = table.liveSegments().first().getStartMs();
    planner
        .levels()
        .forEach(level -> known.putIfAbsent(level.name(), level.bucket().floor(firstMs)));
    return planner.watermarks(table.liveSegments(), known, Collections.max(known.values()));
  }

  /** Gives {@code fromMs} if no due data starts there or later. */
  private static long dueDataEndMs(
      NavigableSet<SegmentRecord> segments, MergePlanner planner, long fromMs, Instant now) {
    MergeLevel lowest = planner.levels().get(0);
    long dueBeforeMs = dueBeforeMs(lowest, now);
    long lastRowMs = Long.MIN_VALUE;
    for (SegmentRecord segment :
        segments.headSet(MergePlanner.firstAt(dueBeforeMs), false).descendingSet()) {
      if (segment.getStartMs() < fromMs) {
        break;
      }
      if (segment.getEndMs() > lastRowMs && planner.takes(segment)) {
        lastRowMs = segment.getEndMs();
        if (lowest.bucket().next(lastRowMs) >= dueBeforeMs) {
          return dueBeforeMs;
        }
      }
    }
    return lastRowMs == Long.MIN_VALUE ? fromMs : lowest.bucket().next(lastRowMs);
  }

  private static long dueBeforeMs(MergeLevel level, Instant now) {
    return level.bucket().floor(now.minus(level.buffer()).toEpochMilli());
  }
}
