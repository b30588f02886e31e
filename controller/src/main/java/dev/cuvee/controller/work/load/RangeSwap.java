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
 * Puts new segments in the place of all the rows of an interval. It cuts no segment: a rolled-up
 * row cannot be parted, so an interval that ends inside a segment is refused.
 */
final class RangeSwap {
  private final TableSnapshot table;
  private final Interval range;

  RangeSwap(TableSnapshot table, Interval range) {
    this.table = table;
    this.range = range;
  }

  /**
   * The live segments that the arrivals replace.
   *
   * @throws InvalidInputException if an arrival has rows outside the range
   * @throws ConflictException if a segment has rows on both sides of one of its ends
   */
  List<SegmentRecord> replacedBy(List<StoredSegment> arrivals) {
    if (table.config().timeColumnName() == null) {
      throw new InvalidInputException(
          "Table " + table.name() + " has no time column, so no interval can be replaced");
    }
    for (StoredSegment arrival : arrivals) {
      Interval times = timesOf(arrival.segment());
      if (!range.encloses(times)) {
        throw new InvalidInputException(
            "%s has rows from %s to %s, which are not all in the interval to replace, %s (its end is excluded)"
                .formatted(
                    arrival.origin().uri(),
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

  /** The files whose rows go. */
  List<LoadedFileRecord> sourcesWithin() {
    return table.loadedFiles().stream().filter(source -> range.encloses(timesOf(source))).toList();
  }

  /** Names the command for the nearest range that encloses this one and cuts no segment. */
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
            .filter(source -> !source.getSuperseded() && whole.overlaps(timesOf(source)))
            .count();
    return "Give ALL the rows of %1$s (loaded from %2$d %3$s) to: cuvee ingest %4$s FILE... --replace %1$s"
        .formatted(whole, files, files == 1 ? "file" : "files", table.name());
  }

  /** Before any rounding. */
  static Interval timesOf(SegmentRecord segment) {
    return new Interval(
        segment.getStartMs(), Math.max(segment.getEndMs(), segment.getExpiryBasisMs()) + 1);
  }

  static Interval timesOf(LoadedFileRecord source) {
    return new Interval(source.getStartMs(), source.getEndMs() + 1);
  }
}
