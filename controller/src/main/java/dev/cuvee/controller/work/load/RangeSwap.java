package dev.cuvee.controller.work.load;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.Interval;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.MergeMark;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.List;

/**
 * Replaces all the rows of an interval with new segments. It never cuts a segment, since a
 * rolled-up row cannot be split, so it refuses an interval that ends inside one.
 */
record RangeSwap(TableSnapshot table, Interval range) {
  /**
   * The live segments that the new ones replace.
   *
   * @throws InvalidInputException if a new segment has rows outside the interval
   * @throws ConflictException if a live segment has rows both inside and outside it
   */
  List<SegmentRecord> replacedBy(List<StoredSegment> segments) {
    if (table.config().timeColumnName() == null) {
      throw new InvalidInputException(
          "Table " + table.name() + " has no time column, so no interval can be replaced");
    }
    for (StoredSegment stored : segments) {
      Interval times = timesOf(stored.segment());
      if (!range.encloses(times)) {
        throw new InvalidInputException(
            "%s has rows from %s to %s, which are not all in the interval to replace, %s (its end is excluded)"
                .formatted(
                    stored.origin().uri(),
                    Instant.ofEpochMilli(times.startMs()),
                    Instant.ofEpochMilli(times.endMs() - 1),
                    range));
      }
    }
    List<SegmentRecord> replaced =
        table.liveSegments().stream().filter(each -> range.overlaps(timesOf(each))).toList();
    for (SegmentRecord segment : replaced) {
      if (!range.encloses(timesOf(segment))) {
        throw new ConflictException(
            "Segment %s reaches beyond %s, so its other rows would be lost. %s"
                .formatted(segment.getName(), range, advice()));
      }
    }
    return replaced;
  }

  Range<Long> times() {
    return Range.closedOpen(range.startMs(), range.endMs());
  }

  /** The loaded files whose rows are replaced. */
  List<LoadedFileRecord> loadedFilesWithin() {
    return table.loadedFiles().stream().filter(loaded -> range.encloses(timesOf(loaded))).toList();
  }

  /** Suggests the command for the smallest interval that holds this one and cuts no segment. */
  String advice() {
    // Open ranges, so that two which only touch stay apart.
    RangeSet<Long> blocks = TreeRangeSet.create();
    blocks.add(Range.open(range.startMs(), range.endMs()));
    for (SegmentRecord segment : table.liveSegments()) {
      Interval times = timesOf(segment);
      if (segment.hasMerge()) {
        MergeMark mark = segment.getMerge();
        times = times.span(new Interval(mark.getBucketStartMs(), mark.getBucketEndMs()));
      }
      blocks.add(Range.open(times.startMs(), times.endMs()));
    }
    Range<Long> block =
        blocks.asRanges().stream()
            .filter(each -> each.upperEndpoint() > range.startMs())
            .findFirst()
            .orElseThrow();
    Interval whole = new Interval(block.lowerEndpoint(), block.upperEndpoint());
    long files =
        table.loadedFiles().stream()
            .filter(loaded -> !loaded.getSuperseded() && whole.overlaps(timesOf(loaded)))
            .count();
    return "Give ALL the rows of %1$s (loaded from %2$d %3$s) to: cuvee ingest %4$s FILE... --replace %1$s"
        .formatted(whole, files, files == 1 ? "file" : "files", table.name());
  }

  /** The times of the segment's rows before any rounding. */
  static Interval timesOf(SegmentRecord segment) {
    return new Interval(
        segment.getStartMs(), Math.max(segment.getEndMs(), segment.getExpiryBasisMs()) + 1);
  }

  static Interval timesOf(LoadedFileRecord loaded) {
    return new Interval(loaded.getStartMs(), loaded.getEndMs() + 1);
  }
}
