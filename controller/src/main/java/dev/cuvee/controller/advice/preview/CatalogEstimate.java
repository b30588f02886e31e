package dev.cuvee.controller.advice.preview;

import com.google.common.collect.Lists;
import dev.cuvee.engine.count.Cell;
import dev.cuvee.engine.count.CellRows;
import dev.cuvee.engine.count.RowCounts;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A merge's rows by cell, from the catalog alone. A segment's rows are taken to lie evenly over its
 * time range and the partitions, which is exact if they are all in one cell.
 */
final class CatalogEstimate {
  /** Many segments that each span many cells would take too long one by one. */
  private static final long MAX_CELL_VISITS = 100_000;

  private final PlannedMerge merge;
  private final List<SegmentRecord> inputs;

  CatalogEstimate(PlannedMerge merge) {
    this.merge = merge;
    this.inputs = merge.plan().inputs().stream().filter(input -> input.getRows() > 0).toList();
  }

  /** Whether the merge keeps every row, and each input lies in one cell. */
  boolean isExact() {
    boolean keepsEveryRow = !merge.joinsRows() && merge.spec().changes().filter() == null;
    return inputs.stream().allMatch(input -> keepsEveryRow && liesInOneCell(input));
  }

  private boolean liesInOneCell(SegmentRecord input) {
    OutputLayout layout = merge.spec().layout();
    return merge.rounded(input.getEndMs())
            < Cell.at(layout, merge.rounded(input.getStartMs()), List.of()).endMs()
        && layout.partitions().stream().allMatch(by -> knownPartition(by, input) != null);
  }

  /** False if the catalog shows that no input has rows in the cell's partition. */
  boolean mayReach(Cell cell) {
    List<Partitioning> partitions = merge.spec().layout().partitions();
    return inputs.stream()
        .anyMatch(
            input ->
                IntStream.range(0, partitions.size())
                    .allMatch(
                        i -> {
                          Integer id = knownPartition(partitions.get(i), input);
                          return id == null || id.equals(cell.partitions().get(i));
                        }));
  }

  private @Nullable Integer knownPartition(Partitioning by, SegmentRecord input) {
    MergeSpec spec = merge.spec();
    boolean changes =
        spec.erases(by.column())
            || (spec.changes().rounding() != null && by.column().equals(spec.timeColumn()));
    return changes ? null : input.getPartitionsMap().get(by.key());
  }

  /** Takes the shares of the input rows that the filter drops, and that are written. */
  RowCounts counts(double filteredShare, double outputShare) {
    SortedMap<Cell, CellRows> cells = new TreeMap<>();
    int next = 0;
    for (long visits = 0; next < inputs.size() && visits < MAX_CELL_VISITS; next++) {
      visits += addInput(inputs.get(next), cells) - 1;
    }
    inputs.stream()
        .skip(next)
        .reduce(CatalogEstimate::union)
        .ifPresent(rest -> addInput(rest, cells));
    cells.replaceAll(
        (cell, rows) ->
            new CellRows(
                rows.input(),
                rows.input() * filteredShare,
                rows.input() * outputShare,
                rows.time()));
    return new RowCounts(cells, isExact());
  }

  private static SegmentRecord union(SegmentRecord one, SegmentRecord other) {
    return SegmentRecord.newBuilder()
        .setRows(one.getRows() + other.getRows())
        .setStartMs(Math.min(one.getStartMs(), other.getStartMs()))
        .setEndMs(Math.max(one.getEndMs(), other.getEndMs()))
        .build();
  }

  /** Returns how many cells the segment reaches. */
  private long addInput(SegmentRecord input, Map<Cell, CellRows> cells) {
    long reached = 0;
    List<List<Integer>> partitions = possiblePartitions(input);
    long firstMs = merge.rounded(input.getStartMs());
    long lastMs = merge.rounded(input.getEndMs());
    for (long fromMs = firstMs; fromMs <= lastMs; reached += partitions.size()) {
      Cell span = Cell.at(merge.spec().layout(), fromMs, List.of());
      TimeRange time = new TimeRange(fromMs, Math.min(lastMs, span.endMs() - 1));
      double share = (time.endMs() - fromMs + 1.0) / (lastMs - firstMs + 1.0) / partitions.size();
      for (List<Integer> ids : partitions) {
        cells.merge(
            new Cell(span.startMs(), span.endMs(), ids),
            new CellRows(share * (double) input.getRows(), 0, 0, time),
            CellRows::plus);
      }
      RowCounts.checkCells(cells.size());
      fromMs = span.endMs();
    }
    return reached;
  }

  private List<List<Integer>> possiblePartitions(SegmentRecord input) {
    List<List<Integer>> axes = new ArrayList<>();
    double cells = 1;
    for (Partitioning by : merge.spec().layout().partitions()) {
      Integer id = knownPartition(by, input);
      int count = merge.spec().erases(by.column()) ? 1 : by.numPartitions();
      cells *= id == null ? count : 1;
      RowCounts.checkCells(cells);
      axes.add(id == null ? IntStream.range(0, count).boxed().toList() : List.of(id));
    }
    return Lists.cartesianProduct(axes);
  }
}
