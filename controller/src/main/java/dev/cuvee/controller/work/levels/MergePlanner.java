package dev.cuvee.controller.work.levels;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.cuvee.controller.state.catalog.Recipe;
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

  private final List<PlannedLevel> levels;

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
            .orElse(MergeRollupConfig.NONE);
    Duration retention = table.retention().rows();
    this.levels = PlannedLevel.of(config.levels().stream().map(adjusting).toList(), now);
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
    if (levels.isEmpty()) {
      return new MergePlan(merges, skipped);
    }
    List<Candidate> candidates = candidates(segments);
    for (PlannedLevel level : levels) {
      int open = openBuckets.getOrDefault(level.name(), 0);
      MergePlan part = new LevelWalk(level, claimedFiles, whyWithheld, open).walk(candidates);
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
      for (PlannedLevel level : levels) {
        watermarks.put(level.name(), walk(level, candidates).watermarkMs());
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
    for (PlannedLevel level : levels) {
      Long beforeMs = before.get(level.name());
      if (beforeMs == null) {
        return watermarks(segments);
      }
      // A reopened lower bucket may begin in an earlier bucket of this level.
      reopenedFromMs = level.grain().floor(reopenedFromMs);
      long fromMs = Math.min(beforeMs, reopenedFromMs);
      watermarks.put(level.name(), watermarkFrom(level, segments.tailSet(firstAt(fromMs)), fromMs));
    }
    return watermarks;
  }

  /** Lowest first. */
  List<PlannedLevel> levels() {
    return levels;
  }

  /** Whether the levels merge this segment at all. */
  boolean takes(SegmentRecord segment) {
    return segment.hasStartMs() && whyLeftAlone(segment) == null;
  }

  /** Sorts before every segment that starts at this time. */
  static SegmentRecord firstAt(long startMs) {
    return SegmentRecord.newBuilder().setStartMs(startMs).setEndMs(Long.MIN_VALUE).build();
  }

  /** Walks ever larger windows of the segments, until one shows the first unmerged bucket. */
  private long watermarkFrom(PlannedLevel level, Collection<SegmentRecord> rest, long fromMs) {
    for (int window = FIRST_WINDOW; ; window *= 4) {
      List<Candidate> candidates = candidates(Iterables.limit(rest, window));
      levels.subList(0, level.rank()).forEach(lower -> walk(lower, candidates));
      LevelWalk walk = walk(level, candidates);
      long watermarkMs = candidates.isEmpty() ? fromMs : walk.watermarkMs();
      if (window >= rest.size()
          || (walk.foundUnmerged()
              && (watermarkMs <= fromMs || reachesPast(watermarkMs, level, candidates)))) {
        return watermarkMs;
      }
    }
  }

  /** Whether the window holds all of each lower bucket that straddles a border of the level. */
  private boolean reachesPast(long borderMs, PlannedLevel level, List<Candidate> window) {
    long endMs = borderMs;
    for (PlannedLevel lower : Lists.reverse(levels.subList(0, level.rank()))) {
      endMs = lower.grain().next(endMs - 1);
    }
    return window.get(window.size() - 1).startMs() >= endMs;
  }

  private LevelWalk walk(PlannedLevel level, List<Candidate> candidates) {
    LevelWalk walk = new LevelWalk(level, Set.of(), segment -> Optional.empty(), 0);
    walk.walk(candidates);
    return walk;
  }

  private List<Candidate> candidates(Iterable<SegmentRecord> segments) {
    List<Candidate> candidates = new ArrayList<>();
    Map<String, Recipe> recipes = new HashMap<>();
    for (SegmentRecord segment : segments) {
      if (takes(segment)) {
        Recipe recipe = recipes.computeIfAbsent(segment.getMerge().getRecipe(), Recipe::parse);
        candidates.add(new Candidate(segment, recipe, levels));
      }
    }
    return candidates;
  }

  private Set<Skip> leftAlone(Iterable<SegmentRecord> segments) {
    Set<Skip> skipped = new LinkedHashSet<>();
    for (SegmentRecord segment : segments) {
      Reason reason = whyLeftAlone(segment);
      if (reason != null && segment.hasStartMs()) {
        skipped.add(new Skip(levels.get(0).bucketOf(segment.getStartMs()), reason));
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
