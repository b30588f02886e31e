package dev.cuvee.engine.sort;

import com.google.common.collect.RangeSet;
import dev.cuvee.engine.count.Cell;
import dev.cuvee.engine.count.CellRows;
import dev.cuvee.engine.count.DistinctKeys;
import dev.cuvee.engine.count.RowCounts;
import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.engine.work.Budget;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.time.TimeRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows that a merge would write. It packs and filters rows as {@link SortPipeline} does,
 * but then hashes their keys and sorts nothing, so it needs no scratch file however many there are.
 */
public final class RowCounter {
  /** A row's time, cell, hash and flags. */
  private static final int WORK_BYTES_PER_ROW = 40;

  private final MergeSpec spec;
  private final MergeInput input;
  private final Jobs jobs;
  private final RowLayout layout;
  private final Selection selection;

  // Both guarded by this.
  private final DistinctKeys keys = new DistinctKeys();
  private final Map<Long, Tally> talliesByCellHash = new HashMap<>();

  /** The rows of one cell that have been seen so far. */
  private static final class Tally {
    final Cell cell;
    final int number;
    long input;
    long filtered;
    long firstMs = Long.MAX_VALUE;
    long lastMs = Long.MIN_VALUE;

    Tally(Cell cell, int number) {
      this.cell = cell;
      this.number = number;
    }
  }

  /** The spec is one that {@link #keysOnly} gave. */
  public RowCounter(MergeSpec spec, MergeInput input, MergeContext context, Jobs jobs)
      throws IOException {
    this.spec = spec;
    this.input = input;
    this.jobs = jobs;
    this.layout = RowLayout.of(spec, input, null, Budget.of(context), jobs);
    this.selection = new Selection(spec, input, layout, 0, 1);
  }

  /**
   * A merge that makes as many rows in each bucket and partition as the given one, from as few
   * columns as it can. It neither sorts nor shards.
   */
  public static MergeSpec keysOnly(MergeSpec spec) {
    List<String> partitionColumns =
        spec.layout().partitions().stream().map(Partitioning::column).toList();
    return erasingAllButKeys(spec, partitionColumns)
        .with(spec.layout().withSortedBy(List.of()).withSharding(null));
  }

  /** Erases the columns that do not tell rows apart, except for the time and the named ones. */
  static MergeSpec erasingAllButKeys(MergeSpec spec, List<String> kept) {
    List<String> erased = new ArrayList<>(spec.changes().erased());
    for (FieldSpec field : spec.schema().fields()) {
      boolean isKey =
          spec.type() == MergeType.DEDUP
              || (spec.type() == MergeType.ROLLUP && field.role() != FieldRole.METRIC);
      if (!isKey && !kept.contains(field.name()) && !field.name().equals(spec.timeColumn())) {
        erased.add(field.name());
      }
    }
    return spec.with(spec.metrics().withoutSources().withAnswers(null))
        .with(spec.changes().withErased(erased));
  }

  /** Call it once. See {@link dev.cuvee.engine.MergeEngine#count} for the argument. */
  public RowCounts count(Map<String, RangeSet<Long>> timesBySegment) throws IOException {
    Map<StoredRowGroup, RangeSet<Long>> times = new HashMap<>();
    for (SegmentReader segment : input.segments()) {
      segment
          .rowGroups()
          .forEach(
              group -> times.compute(group, (key, none) -> timesBySegment.get(segment.name())));
    }
    var unused =
        jobs.mapSmall(
            input.groups(),
            group -> input.decodedBytes(group) + (long) WORK_BYTES_PER_ROW * group.rows(),
            group -> {
              add(group, times.get(group));
              return true;
            });
    return result();
  }

  private void add(StoredRowGroup group, @Nullable RangeSet<Long> wantedTimes) throws IOException {
    Rows rows = new Rows(layout.shape());
    layout.pack(List.of(group), new ColumnVector(input.outputSchema().columns().get(0)), rows);
    long[] hashes = new long[rows.count()];
    rows.hashKeys(0, rows.count(), hashes);
    long[] millis =
        spec.timeColumn() == null
            ? new long[rows.count()]
            : input.time().millis(layout.unpack(rows, input.timeColumn()));
    tally(
        rows,
        millis,
        hashes,
        selection.matches(List.of(group), rows.count()),
        unwantedRows(group, wantedTimes));
  }

  private BitSet unwantedRows(StoredRowGroup group, @Nullable RangeSet<Long> wantedTimes)
      throws IOException {
    BitSet unwanted = new BitSet();
    if (wantedTimes != null) {
      long[] millis = input.time().millis(input.source(input.timeColumn()).readAll(group));
      for (int row = 0; row < group.rows(); row++) {
        unwanted.set(row, !wantedTimes.contains(millis[row]));
      }
    }
    return unwanted;
  }

  private synchronized void tally(
      Rows rows, long[] millis, long[] hashes, boolean[] matches, BitSet unwanted) {
    long[] cells = layout.cells().hashes(rows);
    boolean joinsRows = spec.type() != MergeType.CONCAT;
    Tally tally = null;
    long tallyCell = 0;
    for (int row = 0; row < rows.count(); row++) {
      if (unwanted.get(row)) {
        continue;
      }
      // Neighbours mostly share a cell, which saves the look-up.
      if (tally == null || cells[row] != tallyCell) {
        tallyCell = cells[row];
        tally = tallyOf(tallyCell, rows, row, millis[row]);
      }
      tally.input++;
      tally.firstMs = Math.min(tally.firstMs, millis[row]);
      tally.lastMs = Math.max(tally.lastMs, millis[row]);
      if (!matches[row]) {
        tally.filtered++;
      } else if (joinsRows) {
        keys.add(hashes[row], tally.number);
      }
    }
  }

  private Tally tallyOf(long cellHash, Rows rows, int row, long millis) {
    Tally tally = talliesByCellHash.get(cellHash);
    if (tally == null) {
      RowCounts.checkCells(talliesByCellHash.size());
      Cell cell = Cell.at(spec.layout(), millis, layout.cells().partitions(rows, row));
      tally = new Tally(cell, talliesByCellHash.size());
      talliesByCellHash.put(cellHash, tally);
    }
    return tally;
  }

  private synchronized RowCounts result() {
    long[] distinct = keys.counts(talliesByCellHash.size());
    SortedMap<Cell, CellRows> cells = new TreeMap<>();
    for (Tally tally : talliesByCellHash.values()) {
      long kept = tally.input - tally.filtered;
      // A sample of the keys can miss a small cell, or overshoot.
      long output =
          spec.type() == MergeType.CONCAT
              ? kept
              : Math.min(kept, Math.max(1, distinct[tally.number]));
      cells.put(
          tally.cell,
          new CellRows(
              (double) tally.input,
              (double) tally.filtered,
              (double) output,
              new TimeRange(tally.firstMs, tally.lastMs)));
    }
    return new RowCounts(cells, keys.isExact());
  }
}
