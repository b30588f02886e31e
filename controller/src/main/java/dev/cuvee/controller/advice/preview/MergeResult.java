package dev.cuvee.controller.advice.preview;

import com.google.common.math.LongMath;
import dev.cuvee.engine.count.Cell;
import dev.cuvee.engine.count.CellRows;
import dev.cuvee.engine.count.RowCounts;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.SegmentRecord;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;

/** What a merge writes, in whole numbers that add up. */
record MergeResult(PlannedMerge merge, List<Output> outputs, long filteredRows, boolean exact) {
  /**
   * What it writes for one cell, which may be no rows.
   *
   * @param origin the table's live data that reached the cell
   */
  record Output(Cell cell, TimeRange time, long rows, Volume origin) {}

  static MergeResult of(PlannedMerge merge, RowCounts counts) {
    long inputRows = merge.input().rows();
    double filteredShare =
        counts.sum(CellRows::filtered) / Math.max(1, counts.sum(CellRows::input));
    long filtered = Math.round(filteredShare * (double) inputRows);
    long kept = inputRows - filtered;
    long written =
        merge.joinsRows()
            ? Math.min(kept, Math.max(1, Math.round(counts.sum(CellRows::output))))
            : kept;

    long[] rows = apportion(written, counts, CellRows::output);
    long[] originRows = apportion(merge.origin().rows(), counts, CellRows::input);
    long[] originBytes = apportion(merge.origin().bytes(), counts, CellRows::input);
    long[] originSegments = segmentsByFirstCell(merge, counts);
    List<Output> outputs = new ArrayList<>();
    counts
        .cells()
        .forEach(
            (cell, counted) -> {
              int i = outputs.size();
              outputs.add(
                  new Output(
                      cell,
                      counted.time(),
                      rows[i],
                      new Volume(originSegments[i], originRows[i], originBytes[i])));
            });
    return new MergeResult(merge, outputs, filtered, counts.exact() && merge.hasExactInputs());
  }

  private static long[] apportion(long total, RowCounts counts, ToDoubleFunction<CellRows> weight) {
    return Volume.apportion(total, counts.cells().values().stream().mapToDouble(weight).toArray());
  }

  private static long[] segmentsByFirstCell(PlannedMerge merge, RowCounts counts) {
    long[] ends = counts.cells().keySet().stream().mapToLong(Cell::endMs).toArray();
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

  long outputRows() {
    return outputs.stream().mapToLong(Output::rows).sum();
  }

  long rowsPerCell() {
    return outputRows() / Math.max(1, outputs.size());
  }

  /** The rows that a rollup folds or a dedup drops. */
  long joinedRows() {
    return merge.input().rows() - filteredRows - outputRows();
  }

  /** Whether the filter keeps no row, and the spec then wants the inputs as they are. */
  boolean leavesInputs() {
    return report().leavesInputs(merge.spec(), merge.input().rows());
  }

  /** As a minion would send it, but without the metrics' totals. */
  MergeReport report() {
    long folded = merge.spec().type() == MergeType.ROLLUP ? joinedRows() : 0;
    Ledger dropped = new Ledger(filteredRows + joinedRows() - folded, Map.of());
    return new MergeReport(folded, dropped, Ledger.EMPTY);
  }

  /** The rows of each of a cell's segments. Shards and parts are taken to be of equal size. */
  long[] segmentRows(Output output) {
    OutputLayout layout = merge.spec().layout();
    Sharding sharding = layout.sharding();
    long wanted = merge.plan().parts();
    if (sharding != null) {
      Integer shards = sharding.shards();
      wanted = shards != null ? shards : divideUp(output.rows(), sharding.targetRows());
    }
    long shares = Math.min(wanted, output.rows());
    long most = layout.maxRows();
    RowCounts.checkCells((double) Math.max(shares, output.rows() / most));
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
