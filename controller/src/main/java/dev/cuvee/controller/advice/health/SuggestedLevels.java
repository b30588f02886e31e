package dev.cuvee.controller.advice.health;

import static dev.cuvee.format.merge.OutputLayout.DEFAULT_ROWS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.format.Json;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.Zones;
import dev.cuvee.proto.SegmentRecord;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table's merge levels, with those that it lacks to reach a segment size. A new level repeats the
 * highest one in all but its bucket and size, so it changes no row that the table would not.
 */
final class SuggestedLevels {

  /** A bucket is wide enough once it holds this share of the target, on average. */
  private static final double FULL_ENOUGH = 0.1;

  /** A segment expires whole, so a bucket must be short beside the retention. */
  private static final int BUCKETS_PER_RETENTION = 4;

  private static final int TARGETS_PER_TASK = 10;

  private record StandardLevel(String name, String period) {}

  private static final List<StandardLevel> STANDARD_LEVELS =
      List.of(
          new StandardLevel("daily", "1d"),
          new StandardLevel("monthly", "P1M"),
          new StandardLevel("yearly", "P1Y"));

  private final TableConfig table;
  private final long targetRows;
  private final @Nullable MergeLevel highest;
  private final Map<String, String> keys;
  private final Map<String, String> inherited = new LinkedHashMap<>();
  private final Map<String, String> added = new LinkedHashMap<>();

  /** The segments have times, and come in the order of their start. */
  SuggestedLevels(TableConfig table, List<SegmentRecord> segments, long targetRows) {
    this.table = table;
    this.targetRows = targetRows;
    this.highest = highestOf(table);
    this.keys = new HashMap<>(table.tasks().getOrDefault(MergeRollupConfig.TASK_TYPE, Map.of()));
    if (highest != null) {
      inheritFrom(highest.name() + ".");
    }
    widenFor(segments);
    if (added.isEmpty() && highest != null && !writesTargetSize(highest)) {
      add(highest.name(), keys.getOrDefault(highest.name() + ".bucketTimePeriod", ""));
    }
  }

  /** The size that the table's own config aims at. */
  static long targetRowsOf(TableConfig table) {
    MergeLevel level = highestOf(table);
    return level == null ? DEFAULT_ROWS : level.spec().layout().maxRows();
  }

  /** The keys of MergeRollupTask that the table lacks. */
  Map<String, String> addedKeys() {
    return added;
  }

  /** The table's config with the added keys. */
  TableConfig config() {
    return TableConfig.parse(withKeys(table, added).toString(), table.schema());
  }

  static ObjectNode withKeys(TableConfig table, Map<String, String> added) {
    ObjectNode json = (ObjectNode) Json.tree(table.json());
    ObjectNode task = json.withObject("/task/taskTypeConfigsMap/" + MergeRollupConfig.TASK_TYPE);
    added.forEach(task::put);
    return json;
  }

  private static @Nullable MergeLevel highestOf(TableConfig table) {
    List<MergeLevel> levels = table.mergeRollup().map(MergeRollupConfig::levels).orElse(List.of());
    return levels.isEmpty() ? null : levels.get(levels.size() - 1);
  }

  private void inheritFrom(String prefix) {
    keys.keySet().stream()
        .filter(key -> key.startsWith(prefix))
        .map(key -> key.substring(prefix.length()))
        .filter(key -> !key.contains(".") || key.startsWith("aggregationFunctionParameters."))
        .filter(key -> !key.matches("aggregationType|maxNumRecordsPerTask"))
        .filter(key -> !keys.getOrDefault(prefix + key, "").isBlank())
        .sorted()
        .forEach(key -> inherited.put(key, keys.getOrDefault(prefix + key, "")));
  }

  private void widenFor(List<SegmentRecord> segments) {
    ZoneId zone = Zones.parse(inherited.getOrDefault("timeZone", "UTC"));
    TimeGrain widest = highest == null ? null : highest.bucket();
    for (StandardLevel standard : STANDARD_LEVELS) {
      TimeGrain grain = TimeGrain.of(standard.period(), zone);
      if (widest == null
          || (grain.nominalMs() >= 2 * widest.nominalMs()
              && suitsRetention(grain)
              && isTooNarrow(widest, segments))) {
        add(standard.name(), standard.period());
        widest = grain;
      }
    }
  }

  private boolean writesTargetSize(MergeLevel level) {
    return level.spec().layout().maxRows() == targetRows && level.maxRowsPerTask() >= targetRows;
  }

  private boolean suitsRetention(TimeGrain grain) {
    Duration kept = table.retention().rows();
    Duration needed =
        Duration.ofMillis(BUCKETS_PER_RETENTION * grain.nominalMs())
            .plus(highest == null ? Duration.ZERO : highest.buffer())
            .plus(table.mergeRollup().map(MergeRollupConfig::expiryBuffer).orElse(Duration.ZERO));
    return kept == null || needed.compareTo(kept) <= 0;
  }

  /** Counts every bucket that a segment reaches into, so the answer is the same after a merge. */
  private boolean isTooNarrow(TimeGrain grain, List<SegmentRecord> segments) {
    long rows = 0;
    long buckets = 0;
    long countedToMs = Long.MIN_VALUE;
    for (SegmentRecord segment : segments) {
      rows += segment.getRows();
      if (segment.getEndMs() >= countedToMs) {
        long fromMs = Math.max(countedToMs, grain.floor(segment.getStartMs()));
        countedToMs = grain.next(segment.getEndMs());
        buckets += Math.round((double) (countedToMs - fromMs) / grain.nominalMs());
      }
    }
    return buckets > 1 && rows < FULL_ENOUGH * targetRows * buckets;
  }

  /** Levels with equal buckets run in the order of their names, so a taken name gets a suffix. */
  private void add(String wantedName, String period) {
    String name = wantedName;
    while (keys.containsKey(name + ".bucketTimePeriod")) {
      name += "2";
    }
    String prefix = name + ".";
    inherited.forEach((key, value) -> added.put(prefix + key, value));
    added.put(prefix + "bucketTimePeriod", period);
    added.put(prefix + "maxNumRecordsPerSegment", Long.toString(targetRows));
    added.computeIfPresent(
        prefix + "targetRowsPerSegment",
        (key, rows) -> Long.toString(Math.min(targetRows, Long.parseLong(rows.strip()))));
    if (targetRows > DEFAULT_ROWS) {
      added.put(prefix + "maxNumRecordsPerTask", Long.toString(TARGETS_PER_TASK * targetRows));
    }
    keys.putAll(added);
  }
}
