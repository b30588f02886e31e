package dev.cuvee.controller.advice.preview;

import static java.util.Objects.requireNonNull;

import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.format.MemoryBudget;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.page.ChunkEncoder;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The size of some of a merge's rows, once they are rounded, erased, made distinct, sorted and
 * encoded as its output would be.
 *
 * @param wasSorted whether they came from a merged segment, and so were neighbours already
 */
record Trial(int rows, long bytes, boolean wasSorted) {
  static final int MAX_ROWS = 1 << 15;

  private static final int MAX_FILES = 64;

  /** The sample outlives the reservations for its row groups, so it is small beside the budget. */
  private static final long MAX_DECODED_BYTES =
      Math.min(16 << 20, MemoryBudget.PROCESS.totalBytes() / 32);

  static Trial run(Merge merge, int rows, SegmentFiles files) throws IOException {
    Route route = merge.routes().get(0);
    List<SegmentRecord> chosen = new ArrayList<>();
    long wanted = rows * Math.max(1, merge.origin().rows() / Math.max(1, merge.input().rows()));
    for (SegmentRecord file : route.files()) {
      if (wanted > 0 && chosen.size() < MAX_FILES) {
        chosen.add(file);
        wanted -= file.getRows();
      }
    }
    Sample sample = new Sample(route, rows);
    MergeSpec view = route.viewAfter(route.deciding());
    for (SegmentRecord file : chosen) {
      var unused = files.read(List.of(file), view, sample::add);
    }
    return new Trial(sample.rows, sample.encodedBytes(), chosen.get(0).hasMerge());
  }

  private static final class Sample {
    private final Route route;
    private final Map<Column, ColumnVector> vectors = new HashMap<>();
    private final Set<Long> keys = new HashSet<>();
    private final List<Column> order = new ArrayList<>();
    private final int maxRows;
    private int rows;

    Sample(Route route, int maxRows) {
      this.route = route;
      this.maxRows = maxRows;
    }

    boolean add(MergeInput input, StoredRowGroup group) throws IOException {
      if (vectors.isEmpty()) {
        begin(input, group);
      }
      long rowBytes = Math.max(1, input.decodedBytes(group) / group.rows());
      long heldBytes = vectors.values().stream().mapToLong(ColumnVector::usedBytes).sum();
      long room =
          Math.min(
              maxRows - rows,
              Math.max(rows == 0 ? 1 : 0, (MAX_DECODED_BYTES - heldBytes) / rowBytes));
      if (room == 0) {
        return false;
      }
      RowBatch batch = new RowBatch(input, group);
      route.merges().forEach(merge -> batch.pass(merge.spec()));
      long[] identities = route.deciding().isKeyed() ? batch.keys(0) : null;
      int[] picks =
          IntStream.range(0, batch.rows())
              .filter(row -> identities == null || keys.add(identities[row]))
              .limit(room)
              .toArray();
      for (ColumnVector vector : vectors.values()) {
        vector.truncate(rows); // An earlier file may have failed half-way.
        if (input.outputSchema().columns().contains(vector.column())) {
          append(batch.read(vector.column()), picks, vector);
        } else {
          vector.addNulls(picks.length);
        }
      }
      rows += picks.length;
      return picks.length < room;
    }

    /** The engine's order: the sorted columns, the time, and then few values before many. */
    private void begin(MergeInput input, StoredRowGroup group) {
      input.outputSchema().columns().forEach(c -> vectors.put(c, new ColumnVector(c)));
      route
          .last()
          .spec()
          .layout()
          .sortedBy()
          .forEach(name -> order.add(input.outputSchema().column(name)));
      if (route.deciding().isKeyed()) {
        order.add(input.timeColumn());
        input.unfoldedColumns().stream()
            .filter(column -> !column.multiValue() && !order.contains(column))
            .sorted(Comparator.comparingLong(column -> storedBytes(group, column)))
            .forEachOrdered(order::add);
      }
    }

    private static long storedBytes(StoredRowGroup group, Column column) {
      StoredChunk chunk = group.chunk(column.name());
      return chunk == null ? 0 : chunk.info().storedBytes();
    }

    private static void append(ColumnVector from, int[] picks, ColumnVector to) {
      for (int row : picks) {
        to.addRows(from, row, row + 1);
      }
    }

    long encodedBytes() throws IOException {
      if (rows == 0) {
        return 0;
      }
      List<ColumnVector> sorting = order.stream().map(c -> requireNonNull(vectors.get(c))).toList();
      int[] sorted =
          IntStream.range(0, rows)
              .boxed()
              .sorted((row, other) -> compare(sorting, row, other))
              .mapToInt(Integer::intValue)
              .toArray();
      long bytes = 0;
      for (ColumnVector vector : vectors.values()) {
        ColumnVector arranged = new ColumnVector(vector.column());
        append(vector, sorted, arranged);
        bytes += ChunkEncoder.encode(arranged, true).info().storedBytes();
      }
      return bytes;
    }

    private static int compare(List<ColumnVector> sorting, int row, int other) {
      for (ColumnVector vector : sorting) {
        int comparison = vector.compareRows(row, vector, other);
        if (comparison != 0) {
          return comparison;
        }
      }
      return 0;
    }
  }
}
