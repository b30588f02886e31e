package dev.cuvee.controller.work.levels;

import static java.util.Objects.requireNonNull;

import dev.cuvee.controller.state.catalog.TableSnapshot;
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
 * How far each level is behind, as in Pinot: the number of its due buckets between its watermark
 * and the end of the data. Only the data that is due at the lowest level counts.
 */
public final class MergeDelay {
  private MergeDelay() {}

  /** Empty for a table that MergeRollupTask does not take. */
  public static Map<String, Long> bucketsByLevel(TableSnapshot table, Instant now) {
    MergePlanner planner = new MergePlanner(table.config(), now);
    List<PlannedLevel> levels = planner.levels();
    Map<String, Long> delays = new LinkedHashMap<>();
    levels.forEach(level -> delays.put(level.name(), 0L));
    if (levels.isEmpty() || table.liveSegments().isEmpty()) {
      return delays;
    }
    Map<String, Long> watermarks = currentWatermarks(table, planner);
    long fromMs = Collections.min(watermarks.values());
    long dataEndMs = dueDataEndMs(table.liveSegments(), planner, fromMs);
    for (PlannedLevel level : levels) {
      TimeGrain grain = level.grain();
      long behindMs =
          Math.min(level.dueBeforeMs(), grain.floor(dataEndMs))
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
        .forEach(level -> known.putIfAbsent(level.name(), level.grain().floor(firstMs)));
    return planner.watermarks(table.liveSegments(), known, Collections.max(known.values()));
  }

  /** The end of the lowest level's newest due bucket with data, or else {@code fromMs}. */
  private static long dueDataEndMs(
      NavigableSet<SegmentRecord> segments, MergePlanner planner, long fromMs) {
    PlannedLevel lowest = planner.levels().get(0);
    long dueBeforeMs = lowest.dueBeforeMs();
    long lastRowMs = Long.MIN_VALUE;
    for (SegmentRecord segment :
        segments.headSet(MergePlanner.firstAt(dueBeforeMs), false).descendingSet()) {
      if (segment.getStartMs() < fromMs) {
        break;
      }
      if (segment.getEndMs() > lastRowMs && planner.takes(segment)) {
        lastRowMs = segment.getEndMs();
        if (lowest.grain().next(lastRowMs) >= dueBeforeMs) {
          return dueBeforeMs;
        }
      }
    }
    return lastRowMs == Long.MIN_VALUE ? fromMs : lowest.grain().next(lastRowMs);
  }
}
