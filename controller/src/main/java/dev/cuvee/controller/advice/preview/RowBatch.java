package dev.cuvee.controller.advice.preview;

import static java.util.Objects.requireNonNull;

import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.format.time.TimeSteps;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A stored row group, as the merges that it has passed so far would have left it. */
final class RowBatch {
  private static final long TIME_SEED = 0x9E3779B97F4A7C15L;

  /** The cells that the rows are in, and each row's index among them. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Placement(List<Cell> cells, int[] indexes) {}

  private final MergeInput input;
  private final StoredRowGroup group;
  private final int rows;
  private final long[] times;
  private final Set<String> erased = new HashSet<>();
  private boolean rounded;

  RowBatch(MergeInput input, StoredRowGroup group) throws IOException {
    this.input = input;
    this.group = group;
    this.rows = group.rows();
    this.times =
        input.outputSchema().time() == null
            ? new long[rows]
            : input.time().millis(input.source(input.timeColumn()).readAll(group));
  }

  int rows() {
    return rows;
  }

  long[] times() {
    return times;
  }

  /** Rounds and erases as the spec says. */
  void pass(MergeSpec spec) {
    erased.addAll(spec.changes().erased());
    TimeGrain rounding = spec.changes().rounding();
    if (rounding != null) {
      rounded = true;
      floor(rounding, times);
    }
  }

  private void floor(TimeGrain grain, long[] millis) {
    TimeRange range = TimeRange.of(millis, rows);
    if (range.endMs() < grain.next(range.startMs())) {
      Arrays.fill(millis, 0, rows, grain.floor(range.startMs()));
      return;
    }
    TimeSteps steps = new TimeSteps(grain);
    steps.toSteps(millis, rows);
    for (int row = 0; row < rows; row++) {
      millis[row] = steps.startMs(millis[row]);
    }
  }

  boolean[] matches(RowFilter filter) throws IOException {
    Map<String, ColumnVector> vectors = new HashMap<>();
    for (String name : filter.columns()) {
      vectors.put(name, input.asStored(name).readAll(group));
    }
    return filter.matches(name -> requireNonNull(vectors.get(name)), rows);
  }

  /** Equal for rows that the input's merge takes for one, and for no others but by chance. */
  long[] keys(long salt) throws IOException {
    long[] keys = new long[rows];
    Arrays.fill(keys, salt);
    ColumnVector scratch = new ColumnVector(input.timeColumn());
    for (Column column : input.unfoldedColumns()) {
      if (rounded && column.equals(input.timeColumn())) {
        KeyHashes.add(times, TIME_SEED, keys, rows);
      } else if (!erased.contains(column.name())) {
        input.source(column).read(group, scratch.reset(column));
        KeyHashes.add(scratch, keys);
      }
    }
    return keys;
  }

  ColumnVector read(Column column) throws IOException {
    ColumnVector vector = new ColumnVector(column);
    if (erased.contains(column.name())) {
      vector.addNulls(rows);
    } else if (rounded && column.equals(input.timeColumn())) {
      for (int row = 0, end = 0; row < rows; row = end) {
        while (end < rows && times[end] == times[row]) {
          end++;
        }
        input.time().add(times[row], vector);
        vector.repeatLastRow(end - row - 1);
      }
    } else {
      input.source(column).read(group, vector);
    }
    return vector;
  }

  Placement place(MergeSpec spec) throws IOException {
    TimeRange range = TimeRange.of(times, rows);
    Cell first = Cell.at(spec, range.startMs(), List.of());
    int[] indexes = new int[rows];
    if (range.endMs() < first.endMs() && spec.layout().partitions().isEmpty()) {
      return new Placement(List.of(first), indexes);
    }
    long[] codes = spanCodes(spec);
    List<int[]> ids = new ArrayList<>();
    for (Partitioning by : spec.layout().partitions()) {
      int[] partitions = by.partitionsOf(read(input.outputSchema().column(by.column())));
      Arrays.setAll(codes, row -> KeyHashes.mix(codes[row]) + partitions[row]);
      ids.add(partitions);
    }
    List<Cell> cells = new ArrayList<>();
    Map<Long, Integer> byCode = new HashMap<>();
    for (int row = 0; row < rows; row++) {
      Integer index = byCode.get(codes[row]);
      if (index == null) {
        int at = row;
        index = cells.size();
        byCode.put(codes[row], index);
        cells.add(Cell.at(spec, times[row], ids.stream().map(of -> of[at]).toList()));
        Census.checkCells(cells.size());
      }
      indexes[row] = index;
    }
    return new Placement(cells, indexes);
  }

  /** Equal for the rows between the same borders. */
  private long[] spanCodes(MergeSpec spec) {
    long[] codes = new long[rows];
    TimeGrain bucket = spec.layout().bucket();
    if (bucket != null) {
      System.arraycopy(times, 0, codes, 0, rows);
      floor(bucket, codes);
    }
    for (long border : spec.layout().borders()) {
      Arrays.setAll(codes, row -> KeyHashes.mix(codes[row]) + (times[row] < border ? 1 : 2));
    }
    return codes;
  }
}
