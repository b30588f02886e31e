package dev.cuvee.controller.work.levels;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.cuvee.controller.state.catalog.SegmentMarks;
import dev.cuvee.controller.work.levels.MergePlan.Merge;
import dev.cuvee.controller.work.levels.MergePlan.Reason;
import dev.cuvee.controller.work.levels.MergePlan.Skip;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Plans a table at one instant, in time proportional to its segments. It is pure. A plan holds what
 * can run side by side; asking again as merges commit drains all that is due, through all levels,
 * and then gives nothing. Segments are passed in the order of their start.
 */
final class MergePlanner {
  private static final int FIRST_WINDOW = 16;

  private final List<PlannedLevel> stages;
  private final Instant now;
  private final long expiringBeforeMs;

  MergePlanner(TableConfig table, Instant now) {
    this(table, now, UnaryOperator.identity());
  }

  /** Plans all due buckets at once, whatever maxNumParallelBuckets says. */
  static MergePlanner unthrottled(TableConfig table, Instant now) {
    return new MergePlanner(table, now, MergeLevel::unthrottled);
  }

  private MergePlanner(TableConfig table, Instant now, UnaryOperator<MergeLevel> adjusting) {
    MergeRollupConfig config =
        table
            .mergeRollup()
            .filter(unused -> !table.ingestion().refresh())
            .orElse(new MergeRollupConfig(List.of(), Duration.ZERO));
    Duration retention = table.retention().rows();
    this.stages = PlannedLevel.of(config.levels().stream().map(adjusting).toList());
    this.now = now;
    this.expiringBeforeMs =
        retention == null
            ? Long.MIN_VALUE
            : now.toEpochMilli() - retention.minus(config.expiryBuffer()).toMillis();
  }

  /** Gives what can start now; {@code openBuckets} counts those in progress, by level. */
  MergePlan plan(
      Iterable<SegmentRecord> segments,
      Set<String> claimedFiles,
      Function<SegmentRecord, Optional<String>> whyWithheld,
      Map<String, Integer> openBuckets) {
    List<Merge> merges = new ArrayList<>();
    List<Skip> skipped = new ArrayList<>();
    if (stages.isEmpty()) {
      return new MergePlan(merges, skipped);
    }
    List<Candidate> candidates = candidates(segments);
    for (PlannedLevel stage : stages) {
      int open = openBuckets.getOrDefault(stage.level().name(), 0);
      MergePlan part = new LevelWalk(stage, claimedFiles, whyWithheld, open, now).walk(candidates);
      merges.addAll(part.merges());
      skipped.addAll(part.skipped());
    }
    skipped.addAll(leftAlone(segments));
    return new MergePlan(merges, skipped);
  }

  /** By level, the time before which everything is merged. */
  Map<String, Long> watermarks(Iterable<SegmentRecord> segments) {
    List<Candidate> candidates = candidates(segments);
    Map<String, Long> watermarks = new HashMap<>();
    if (!candidates.isEmpty()) {
      for (PlannedLevel stage : stages) {
        watermarks.put(stage.level().name(), walk(stage, candidates).watermarkMs());
      }
    }
    return watermarks;
  }

  /**
   * The watermarks after a change to segments that start at or after {@code changedFromMs}. Every
   * commit asks for this, so each level reads only from where it stood to its first unmerged
   * bucket. Seeing a part of the table can leave a watermark early, but never late.
   */
  Map<String, Long> watermarks(
      NavigableSet<SegmentRecord> segments, Map<String, Long> before, long changedFromMs) {
    Map<String, Long> watermarks = new HashMap<>();
    long reopenedFromMs = changedFromMs;
    for (PlannedLevel stage : stages) {
      Long beforeMs = before.get(stage.level().name());
      if (beforeMs == null) {
        return watermarks(segments);
      }
      // A reopened lower bucket may begin in an earlier bucket of this level.
      reopenedFromMs = stage.level().bucket().floor(reopenedFromMs);
      long fromMs = Math.min(beforeMs, reopenedFromMs);
      watermarks.put(
          stage.level().name(), resume(stage, segments.tailSet(firstAt(fromMs)), fromMs));
    }
    return watermarks;
  }

  /** Lowest first. */
  List<MergeLevel> levels() {
    return Lists.transform(stages, PlannedLevel::level);
  }

  /** Whether the segment has a part in any merge. */
  boolean takes(SegmentRecord segment) {
    return segment.hasStartMs() && whyLeftAlone(segment) == null;
  }

  /** Sorts before every segment that starts at this time. */
  static SegmentRecord firstAt(long startMs) {
    return SegmentRecord.newBuilder().setStartMs(startMs).setEndMs(Long.MIN_VALUE).build();
  }

  private long resume(PlannedLevel stage, Collection<SegmentRecord> rest, long fromMs) {
    for (int window = FIRST_WINDOW; ; window *= 4) {
      List<Candidate> candidates = candidates(Iterables.limit(rest, window));
      stages.subList(0, stage.rank()).forEach(lower -> walk(lower, candidates));
      LevelWalk walk = walk(stage, candidates);
      long watermarkMs = candidates.isEmpty() ? fromMs : walk.watermarkMs();
      if (window >= rest.size()
          || (walk.metUnmerged()
              && (watermarkMs <= fromMs || reachesPast(watermarkMs, stage, candidates)))) {
        return watermarkMs;
      }
    }
  }

  /** Whether the window holds all of each lower bucket that straddles a border of the stage. */
  private boolean reachesPast(long borderMs, PlannedLevel stage, List<Candidate> window) {
    long endMs = borderMs;
    for (PlannedLevel lower : Lists.reverse(stages.subList(0, stage.rank()))) {
      endMs = lower.level().bucket().next(endMs - 1);
    }
    return window.get(window.size() - 1).startMs() >= endMs;
  }

  private LevelWalk walk(PlannedLevel stage, List<Candidate> candidates) {
    LevelWalk walk = new LevelWalk(stage, Set.of(), segment -> Optional.empty(), 0, now);
    walk.walk(candidates);
    return walk;
  }

  private List<Candidate> candidates(Iterable<SegmentRecord> segments) {
    List<Candidate> candidates = new ArrayList<>();
    for (SegmentRecord segment : segments) {
      if (takes(segment)) {
        candidates.add(new Candidate(segment, stages));
      }
    }
    return candidates;
  }

  private Set<Skip> leftAlone(Iterable<SegmentRecord> segments) {
    Set<Skip> skipped = new LinkedHashSet<>();
    for (SegmentRecord segment : segments) {
      Reason reason = whyLeftAlone(segment);
      if (reason != null && segment.hasStartMs()) {
        skipped.add(new Skip(LevelWalk.bucketOf(stages.get(0), segment.getStartMs()), reason));
      }
    }
    return skipped;
  }

  private @Nullable Reason whyLeftAlone(SegmentRecord segment) {
    if (segment.hasQuarantine()) {
      return Reason.QUARANTINED;
    }
    if (SegmentMarks.isOptedOut(segment)) {
      return Reason.OPTED_OUT;
    }
    return segment.getExpiryBasisMs() < expiringBeforeMs ? Reason.EXPIRING : null;
  }
}
