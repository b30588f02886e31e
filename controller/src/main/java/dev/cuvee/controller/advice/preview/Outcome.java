package dev.cuvee.controller.advice.preview;

import com.google.common.math.LongMath;
import dev.cuvee.controller.advice.preview.ByteCounts.Sizing;
import dev.cuvee.controller.advice.preview.Census.Count;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** What a merge writes, in whole numbers that add up. */
record Outcome(Merge merge, List<Output> outputs, long filteredRows, Sizing sizing, boolean exact) {
  /** What it writes for one cell, which may be nothing, and the live data that came there. */
  record Output(Cell cell, TimeRange time, long rows, Volume origin) {}

  static Outcome of(Merge merge, Census census, ByteCounts sizes) throws IOException {
    long inputRows = merge.input().rows();
    double arriving = Math.max(1, census.sum(count -> count.arriving));
    long filtered = Math.round(census.sum(count -> count.filtered) / arriving * (double) inputRows);
    long kept = inputRows - filtered;
    long written =
        merge.isKeyed()
            ? Math.min(kept, Math.max(1, Math.round(census.sum(count -> count.written))))
            : kept;
    long[] rows = census.apportion(written, count -> count.written);
    long[] originRows = census.apportion(merge.origin().rows(), count -> count.arriving);
    long[] originBytes = census.apportion(merge.origin().bytes(), count -> count.arriving);
    long[] originSegments = segmentsByFirstCell(merge, census);
    List<Output> outputs = new ArrayList<>();
    for (Map.Entry<Cell, Count> entry : census.cells.entrySet()) {
      int i = outputs.size();
      outputs.add(
          new Output(
              entry.getKey(),
              new TimeRange(entry.getValue().firstMs, entry.getValue().lastMs),
              rows[i],
              new Volume(originSegments[i], originRows[i], originBytes[i])));
    }
    Sizing sizing = sizes.sizing(merge, written / Math.max(1, outputs.size()));
    return new Outcome(merge, outputs, filtered, sizing, census.exact && merge.hasExactInputs());
  }

  private static long[] segmentsByFirstCell(Merge merge, Census census) {
    long[] ends = census.cells.keySet().stream().mapToLong(Cell::endMs).toArray();
    long[] segments = new long[ends.length];
    for (SegmentRecord input : merge.plan().inputs()) {
      if (ends.length > 0) {
        int found = Arrays.binarySearch(ends, merge.rounded(input.getStartMs()) + 1);
        int cell = Math.min(ends.length - 1, found < 0 ? -found - 1 : found);
        segments[cell] += merge.originOf(input).segments();
      }
    }
    return segments;
  }

  long writtenRows() {
    return outputs.stream().mapToLong(Output::rows).sum();
  }

  /** The rows that a rollup folds or a dedup drops. */
  long joinedRows() {
    return merge.input().rows() - filteredRows - writtenRows();
  }

  /** Whether the filter keeps no row, and the spec then wants the inputs as they are. */
  boolean leavesInputs() {
    return report().leavesInputs(merge.spec(), merge.input().rows());
  }

  /** As a minion would send it, but without the metrics' totals. */
  String reportJson() {
    return Json.write(report());
  }

  private MergeReport report() {
    long folded = merge.spec().type() == MergeType.ROLLUP ? joinedRows() : 0;
    Ledger dropped = new Ledger(filteredRows + joinedRows() - folded, Map.of());
    return new MergeReport(folded, dropped, Ledger.EMPTY);
  }

  /** The rows of each of a cell's segments. Shards and parts are taken to be of equal size. */
  long[] segmentRows(Output output) {
    MergeSpec spec = merge.spec();
    Sharding sharding = spec.layout().sharding();
    long wanted = merge.plan().parts();
    if (sharding != null) {
      Integer shards = sharding.shards();
      wanted = shards != null ? shards : divideUp(output.rows(), sharding.targetRows());
    }
    long shares = Math.min(wanted, output.rows());
    long most = spec.layout().maxRows();
    Census.checkCells((double) Math.max(shares, output.rows() / most));
    return LongStream.range(0, shares)
        .map(share -> (output.rows() + share) / shares)
        .flatMap(
            rows ->
                LongStream.range(0, divideUp(rows, most))
                    .map(segment -> Math.min(most, rows - segment * most)))
        .toArray();
  }

  private static long divideUp(long rows, long divisor) {
    return LongMath.divide(rows, divisor, RoundingMode.CEILING);
  }
}
