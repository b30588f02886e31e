package dev.cuvee.controller.advice.preview;

import dev.cuvee.controller.advice.preview.Census.Count;
import dev.cuvee.controller.advice.preview.Route.Hop;
import dev.cuvee.controller.advice.preview.RowBatch.Placement;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A census of one merge, from the columns that decide which rows stay and where they go. */
final class Scan {
  /** Opening a file takes about as long as reading this many values. */
  private static final long VALUES_PER_FILE = 20_000;

  private final Merge merge;
  private final @Nullable RowFilter filter;
  private final Census census = new Census();
  private final DistinctKeys keys = new DistinctKeys();
  private final Map<Cell, Integer> numbers = new HashMap<>();
  private final List<Count> counts = new ArrayList<>();
  private long cost;
  private boolean complete = true;

  private Scan(Merge merge) {
    this.merge = merge;
    this.filter = merge.spec().rowFilter().orElse(null);
  }

  /** Reads the files in their order, until they have cost the allowance. */
  static Scan of(Merge merge, SegmentFiles files, long allowance) throws IOException {
    Scan scan = new Scan(merge);
    for (Route route : merge.routes()) {
      scan.read(route, files, allowance);
    }
    scan.addDistinctRows();
    return scan;
  }

  Census census() {
    return census;
  }

  /** In values. */
  long cost() {
    return cost;
  }

  boolean isComplete() {
    return complete;
  }

  private void read(Route route, SegmentFiles files, long allowance) throws IOException {
    MergeSpec view = route.viewAfter(route.deciding());
    long columns = columnsRead(view);
    List<SegmentRecord> chosen = new ArrayList<>();
    for (SegmentRecord file : route.files()) {
      if (cost > allowance) {
        complete = false;
        break;
      }
      cost += VALUES_PER_FILE + file.getRows() * columns;
      chosen.add(file);
    }
    complete &=
        files.read(
            chosen,
            view,
            (input, group) -> {
              follow(route, new RowBatch(input, group));
              return true;
            });
  }

  private long columnsRead(MergeSpec view) {
    long keyColumns =
        view.schema().fields().stream()
            .filter(
                field ->
                    view.type() == MergeType.DEDUP
                        || (view.type() == MergeType.ROLLUP
                            && field.role() != FieldRole.METRIC
                            && !view.erases(field.name())))
            .count();
    return Math.max(1, keyColumns)
        + view.layout().partitions().size()
        + (filter == null ? 0 : filter.columns().size());
  }

  private void follow(Route route, RowBatch batch) throws IOException {
    Merge deciding = route.deciding();
    boolean[] elsewhere = new boolean[batch.rows()];
    long[] identities = null;
    for (Hop hop : route.hops()) {
      batch.pass(hop.merge().spec());
      if (hop.merge().equals(deciding)) {
        // Equal keys of different merges stay different rows.
        identities = batch.keys(KeyHashes.mix(deciding.number()));
      }
      markElsewhere(hop, batch, elsewhere);
    }
    batch.pass(merge.spec());
    if (merge.isKeyed()) {
      identities = batch.keys(0);
    }
    boolean[] kept = filter == null ? null : batch.matches(filter);
    count(batch, batch.place(merge.spec()), elsewhere, kept, identities);
  }

  private static void markElsewhere(Hop hop, RowBatch batch, boolean[] elsewhere)
      throws IOException {
    Placement placement = batch.place(hop.merge().spec());
    boolean[] left = new boolean[placement.cells().size()];
    for (int i = 0; i < left.length; i++) {
      left[i] = !hop.cells().contains(placement.cells().get(i));
    }
    RowFilter earlier = hop.merge().spec().rowFilter().orElse(null);
    boolean[] kept = earlier == null ? null : batch.matches(earlier);
    for (int row = 0; row < elsewhere.length; row++) {
      elsewhere[row] |= left[placement.indexes()[row]] || (kept != null && !kept[row]);
    }
  }

  private synchronized void count(
      RowBatch batch,
      Placement placement,
      boolean[] elsewhere,
      boolean @Nullable [] kept,
      long @Nullable [] identities) {
    int[] numbersHere = placement.cells().stream().mapToInt(this::numberOf).toArray();
    int[] indexes = placement.indexes();
    long[] times = batch.times();
    // Neighbours mostly share a cell, so each run of them is added up in local variables.
    for (int row = 0, rows = batch.rows(); row < rows; ) {
      int index = indexes[row];
      int number = numbersHere[index];
      int arriving = 0;
      int filtered = 0;
      long firstMs = Long.MAX_VALUE;
      long lastMs = Long.MIN_VALUE;
      for (; row < rows && indexes[row] == index; row++) {
        if (elsewhere[row]) {
          continue;
        }
        arriving++;
        firstMs = Math.min(firstMs, times[row]);
        lastMs = Math.max(lastMs, times[row]);
        if (kept != null && !kept[row]) {
          filtered++;
        } else if (identities != null) {
          keys.add(identities[row], number);
        }
      }
      Count count = counts.get(number);
      count.arriving += arriving;
      count.filtered += filtered;
      count.written += identities == null ? arriving - filtered : 0;
      count.cover(firstMs, lastMs);
    }
  }

  private int numberOf(Cell cell) {
    Integer known = numbers.putIfAbsent(cell, counts.size());
    if (known != null) {
      return known;
    }
    counts.add(census.of(cell));
    return counts.size() - 1;
  }

  private void addDistinctRows() {
    long[] distinct = keys.counts(counts.size());
    for (int number = 0; number < distinct.length; number++) {
      Count count = counts.get(number);
      // A sample can miss a small cell, or overshoot.
      count.written =
          Math.min(
              count.arriving - count.filtered,
              Math.max(1, count.written + (double) distinct[number]));
    }
    census.cells.values().removeIf(count -> count.arriving == 0);
    census.exact = keys.isExact();
  }
}
