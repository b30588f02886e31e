package dev.cuvee.controller.work.compaction;

import com.google.common.collect.Streams;
import dev.cuvee.controller.state.catalog.SegmentMarks;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.tasktype.WithheldSegments;
import dev.cuvee.format.time.Interval;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.MergeMark;
import dev.cuvee.proto.SegmentRecord;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Segments that must be compacted together, because their rows can meet in an output. */
public record Chunk(Interval interval, List<SegmentRecord> segments) {
  private static final TimeGrain DAYS = TimeGrain.of("P1D", ZoneOffset.UTC);

  private record Placed(Interval reach, SegmentRecord segment) {}

  /** Oldest first, and without overlaps. A segment that has no rows is in none. */
  public static List<Chunk> of(CompactionSpec spec, Iterable<SegmentRecord> segments) {
    boolean all = spec.segmentGranularity().equals(Optional.of(Granularity.ALL));
    List<Placed> byStart =
        Streams.stream(segments)
            .filter(SegmentRecord::hasStartMs)
            .map(segment -> new Placed(reach(spec, segment), segment))
            .sorted(Comparator.comparingLong(placed -> placed.reach().startMs()))
            .toList();
    List<Chunk> chunks = new ArrayList<>();
    int next = 0;
    while (next < byStart.size()) {
      Interval interval = byStart.get(next).reach();
      List<SegmentRecord> members = new ArrayList<>();
      while (next < byStart.size() && (all || interval.overlaps(byStart.get(next).reach()))) {
        interval = interval.span(byStart.get(next).reach());
        members.add(byStart.get(next++).segment());
      }
      chunks.add(new Chunk(interval, members));
    }
    return chunks;
  }

  /** Those of the files that belong to its segments. */
  public List<String> filesAmong(Set<String> files) {
    return segments.stream().map(SegmentRecord::getFile).filter(files::contains).toList();
  }

  /** Why automatic compaction leaves it alone, if it does. */
  public Optional<String> whyWithheld(TableSnapshot table) {
    return segments.stream()
        .flatMap(
            segment -> WithheldSegments.reason(table, segment).or(() -> optOut(segment)).stream())
        .findFirst();
  }

  private static Optional<String> optOut(SegmentRecord segment) {
    return SegmentMarks.isOptedOut(segment)
        ? Optional.of("segment %s has %s".formatted(segment.getName(), SegmentMarks.OPT_OUT))
        : Optional.empty();
  }

  /** Where the segment's rows are, and where they will go. */
  private static Interval reach(CompactionSpec spec, SegmentRecord segment) {
    Granularity query = spec.shape().queryGranularity();
    Interval rows = rowsOf(segment);
    Interval moved =
        query == null || query.grain() == null
            ? rows
            : new Interval(query.grain().floor(rows.startMs()), rows.endMs());
    return spec.segmentGranularity()
        .map(Granularity::grain)
        .map(grain -> Granularity.widen(grain, moved))
        .orElseGet(() -> homeOf(segment).span(moved));
  }

  /** The times from the segment's first row to its last. */
  static Interval rowsOf(SegmentRecord segment) {
    return new Interval(segment.getStartMs(), segment.getEndMs() + 1);
  }

  /** The time chunk that it was written for. For an ingested segment, the UTC days it touches. */
  static Interval homeOf(SegmentRecord segment) {
    MergeMark mark = segment.getMerge();
    return segment.hasMerge()
        ? rowsOf(segment).span(new Interval(mark.getBucketStartMs(), mark.getBucketEndMs()))
        : Granularity.widen(DAYS, rowsOf(segment));
  }

  /** The part of an interval that lies within another, which it overlaps. */
  static Interval clip(Interval interval, Interval limits) {
    return new Interval(
        Math.max(interval.startMs(), limits.startMs()), Math.min(interval.endMs(), limits.endMs()));
  }
}
