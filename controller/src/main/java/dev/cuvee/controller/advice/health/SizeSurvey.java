package dev.cuvee.controller.advice.health;

import static java.util.stream.Collectors.groupingBy;

import dev.cuvee.controller.advice.health.Finding.Problem;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.time.Interval;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One pass over a table's buckets. Neighbours with the same problem become one finding. */
final class SizeSurvey {
  /** How far a segment may be from the target, as a factor, in either direction. */
  private static final int TOLERANCE = 2;

  private final long targetRows;
  private final List<Finding> findings = new ArrayList<>();

  /** The positions of the findings that the previous bucket is part of. */
  private final Map<Problem, Integer> openFindings = new EnumMap<>(Problem.class);

  private long youngSegments;

  SizeSurvey(long targetRows) {
    this.targetRows = targetRows;
  }

  /** Judges each segment within the widest bucket around its start that is due. */
  void walk(List<SegmentRecord> segmentsByStart, List<MergeLevel> levels, Instant now) {
    int next = 0;
    while (next < segmentsByStart.size()) {
      int first = next;
      Interval bucket = dueBucket(segmentsByStart.get(first).getStartMs(), levels, now);
      if (bucket == null) {
        youngSegments = segmentsByStart.size() - (long) first;
        return;
      }
      while (next < segmentsByStart.size()
          && segmentsByStart.get(next).getStartMs() < bucket.endMs()) {
        next++;
      }
      visit(bucket, segmentsByStart.subList(first, next));
    }
  }

  void visit(@Nullable Interval bucket, List<SegmentRecord> members) {
    addFinding(Problem.TOO_SMALL, bucket, joinable(members));
    addFinding(
        Problem.TOO_LARGE,
        bucket,
        members.stream().filter(segment -> segment.getRows() > TOLERANCE * targetRows).toList());
  }

  /** In time order. */
  List<Finding> findings() {
    return findings;
  }

  /** How many segments lie in buckets that are not due at any level. */
  long youngSegments() {
    return youngSegments;
  }

  private static @Nullable Interval dueBucket(long millis, List<MergeLevel> levels, Instant now) {
    Interval widest = null;
    for (MergeLevel level : levels) {
      long endMs = level.bucket().next(millis);
      if (endMs > now.minus(level.buffer()).toEpochMilli()) {
        break;
      }
      widest = new Interval(level.bucket().floor(millis), endMs);
    }
    return widest;
  }

  /**
   * The small segments that a merge could join. That leaves out one that is alone in its partition,
   * and those that one merge wrote together.
   */
  private List<SegmentRecord> joinable(List<SegmentRecord> members) {
    return members.stream()
        .filter(segment -> segment.getRows() * TOLERANCE < targetRows)
        .collect(groupingBy(SegmentRecord::getPartitionsMap))
        .values()
        .stream()
        .filter(small -> small.size() > 1 && !wereWrittenTogether(small))
        .flatMap(List::stream)
        .toList();
  }

  private static boolean wereWrittenTogether(List<SegmentRecord> segments) {
    String run = segments.get(0).getMerge().getRun();
    return !run.isEmpty()
        && segments.stream().allMatch(segment -> segment.getMerge().getRun().equals(run));
  }

  private void addFinding(
      Problem problem, @Nullable Interval bucket, List<SegmentRecord> segments) {
    if (segments.isEmpty()) {
      openFindings.remove(problem);
      return;
    }
    Finding found = Finding.of(problem, bucket, segments);
    Integer position = openFindings.putIfAbsent(problem, findings.size());
    if (position == null) {
      findings.add(found);
    } else {
      findings.set(position, findings.get(position).plus(found));
    }
  }
}
