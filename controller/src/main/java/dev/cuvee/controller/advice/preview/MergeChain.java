package dev.cuvee.controller.advice.preview;

import com.google.common.collect.Range;
import dev.cuvee.controller.advice.preview.PlannedMerge.Kind;
import dev.cuvee.engine.count.Cell;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.TimeRange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The merges that rows pass from the real files on, such as an hourly rollup and a daily one. */
record MergeChain(List<MergeSpec> specs) {
  /** Borders that still agree after this many steps are taken to agree throughout. */
  private static final int MAX_BORDERS_COMPARED = 1000;

  /** The longest of the inputs' chains, and then one more merge. */
  static MergeChain after(List<MergeChain> ofInputs, MergeSpec next) {
    List<MergeSpec> specs = new ArrayList<>();
    ofInputs.stream()
        .max(Comparator.comparingInt(chain -> chain.specs.size()))
        .ifPresent(longest -> specs.addAll(longest.specs));
    // Rows that spill into the next bucket meet the same level again, which changes them no more.
    specs.removeIf(spec -> Kind.of(spec).equals(Kind.of(next)));
    specs.add(next);
    return new MergeChain(specs);
  }

  MergeSpec last() {
    return specs.get(specs.size() - 1);
  }

  /**
   * One merge that leaves as many rows as the chain does. It erases what any merge erases, rounds
   * as the coarsest does, and joins rows as the last rollup or dedup does. It is fit only for
   * counting.
   */
  MergeSpec asOneMerge() {
    MergeSpec last = last();
    MergeType type =
        specs.stream()
            .map(MergeSpec::type)
            .reduce((earlier, later) -> later == MergeType.CONCAT ? earlier : later)
            .orElseThrow();

    return new MergeSpec(
        last.schema(),
        last.timeColumn(),
        type,
        last.metrics(),
        last.changes().withRounding(coarsestRounding()).withErased(erased().toList()),
        last.layout().withSortedBy(List.of()));
  }

  /**
   * Whether {@link #asOneMerge} holds exactly for rows of these times. It does not if an earlier
   * merge filters, or if roundings cut across each other, as weeks and months do.
   */
  boolean isExactlyOneMerge(TimeRange times) {
    TimeGrain coarsest = coarsestRounding();
    return specs.stream().limit(specs.size() - 1L).allMatch(spec -> spec.changes().filter() == null)
        && (coarsest == null
            || LongStream.iterate(
                    coarsest.floor(times.startMs()),
                    border -> border <= times.endMs(),
                    coarsest::next)
                .limit(MAX_BORDERS_COMPARED)
                .allMatch(
                    border -> roundings().allMatch(rounding -> rounding.floor(border) == border)));
  }

  /** Whether the footer shows that the earlier merges would erase and round nothing more. */
  boolean isReadyForLast(SegmentReader segment) {
    MergeSpec last = last();
    TimeGrain rounding = coarsestRounding();
    TimeRange time = segment.summary().time();
    boolean rounded =
        rounding == null
            || time == null
            || rounding.equals(last.changes().rounding())
            || (rounding.floor(time.startMs()) == time.startMs()
                && rounding.floor(time.endMs()) == time.endMs());
    return rounded
        && erased()
            .filter(column -> !last.erases(column))
            .flatMap(column -> segment.rowGroups().stream().map(group -> group.chunk(column)))
            .allMatch(chunk -> chunk == null || chunk.info().values() == 0);
  }

  /** The stored times of the rows that the chain puts in a cell. */
  Range<Long> timesBeforeRounding(Cell cell) {
    return Range.closedOpen(roundedUp(cell.startMs()), roundedUp(cell.endMs()));
  }

  private long roundedUp(long border) {
    TimeGrain rounding = coarsestRounding();
    boolean unbounded = border == Long.MIN_VALUE || border == Long.MAX_VALUE;
    return rounding == null || unbounded ? border : rounding.next(border - 1);
  }

  private @Nullable TimeGrain coarsestRounding() {
    return roundings().max(Comparator.comparingLong(TimeGrain::nominalMs)).orElse(null);
  }

  private Stream<TimeGrain> roundings() {
    return specs.stream().flatMap(spec -> Stream.ofNullable(spec.changes().rounding()));
  }

  private Stream<String> erased() {
    return specs.stream().flatMap(spec -> spec.changes().erased().stream());
  }
}
