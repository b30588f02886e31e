package dev.cuvee.controller.advice.preview;

import com.google.common.collect.Lists;
import dev.cuvee.controller.advice.preview.Census.Count;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A census from the catalog alone. A segment's rows are taken to lie evenly over its time and the
 * partitions, which is exact if they are all in one cell.
 */
final class Spread {
  /** Many segments that each span many cells would take too long one by one. */
  private static final long MAX_CELL_VISITS = 100_000;

  private Spread() {}

  static boolean isExact(Merge merge) {
    return merge.plan().inputs().stream()
        .allMatch(input -> input.getRows() == 0 || liesInOneCell(merge, input));
  }

  private static boolean liesInOneCell(Merge merge, SegmentRecord input) {
    MergeSpec spec = merge.spec();
    Cell first = Cell.at(spec, merge.rounded(input.getStartMs()), List.of());
    return merge.rounded(input.getEndMs()) < first.endMs()
        && spec.layout().partitions().stream().allMatch(by -> knownId(spec, by, input) != null);
  }

  private static @Nullable Integer knownId(MergeSpec spec, Partitioning by, SegmentRecord input) {
    boolean changes =
        spec.erases(by.column())
            || (spec.changes().rounding() != null && by.column().equals(spec.timeColumn()));
    return changes ? null : input.getPartitionsMap().get(by.key());
  }

  /** The shares are those of the input rows that are filtered out, and that are written. */
  static Census of(Merge merge, double filteredShare, double writtenShare) {
    Census census = new Census();
    List<SegmentRecord> inputs =
        merge.plan().inputs().stream().filter(input -> input.getRows() > 0).toList();
    int next = 0;
    for (long visits = 0; next < inputs.size() && visits < MAX_CELL_VISITS; next++) {
      visits += add(merge, inputs.get(next), census) - 1;
    }
    inputs.stream().skip(next).reduce(Spread::union).ifPresent(rest -> add(merge, rest, census));
    for (Count count : census.cells.values()) {
      count.filtered = count.arriving * filteredShare;
      count.written = count.arriving * writtenShare;
    }
    return census;
  }

  private static SegmentRecord union(SegmentRecord one, SegmentRecord other) {
    return SegmentRecord.newBuilder()
        .setRows(one.getRows() + other.getRows())
        .setStartMs(Math.min(one.getStartMs(), other.getStartMs()))
        .setEndMs(Math.max(one.getEndMs(), other.getEndMs()))
        .build();
  }

  /** Returns how many cells the segment reaches. */
  private static long add(Merge merge, SegmentRecord input, Census census) {
    long cells = 0;
    List<List<Integer>> partitions = partitions(merge.spec(), input);
    long firstMs = merge.rounded(input.getStartMs());
    long lastMs = merge.rounded(input.getEndMs());
    double rowsPerMs = input.getRows() / (lastMs - firstMs + 1.0) / partitions.size();
    for (long fromMs = firstMs; fromMs <= lastMs; ) {
      Cell span = Cell.at(merge.spec(), fromMs, List.of());
      long throughMs = Math.min(lastMs, span.endMs() - 1);
      for (List<Integer> ids : partitions) {
        Count count = census.of(new Cell(span.startMs(), span.endMs(), ids));
        count.arriving +=
            firstMs == fromMs && throughMs == lastMs
                ? (double) input.getRows() / partitions.size()
                : rowsPerMs * (throughMs - fromMs + 1.0);
        count.cover(fromMs, throughMs);
      }
      cells += partitions.size();
      fromMs = span.endMs();
    }
    return cells;
  }

  private static List<List<Integer>> partitions(MergeSpec spec, SegmentRecord input) {
    List<List<Integer>> axes = new ArrayList<>();
    double cells = 1;
    for (Partitioning by : spec.layout().partitions()) {
      Integer id = knownId(spec, by, input);
      int count = spec.erases(by.column()) ? 1 : by.numPartitions();
      cells *= id == null ? count : 1;
      Census.checkCells(cells);
      axes.add(id == null ? IntStream.range(0, count).boxed().toList() : List.of(id));
    }
    return Lists.cartesianProduct(axes);
  }
}
