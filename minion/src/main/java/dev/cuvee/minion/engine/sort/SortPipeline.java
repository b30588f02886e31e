package dev.cuvee.minion.engine.sort;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.merge.input.MergeInput;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.minion.engine.fold.Reducer;
import dev.cuvee.minion.engine.output.RowSink;
import dev.cuvee.minion.engine.rows.Rows;
import dev.cuvee.minion.engine.work.Budget;
import dev.cuvee.minion.engine.work.Jobs;
import dev.cuvee.minion.engine.work.MergeContext;
import dev.cuvee.minion.engine.work.Pool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A merge in which rows move. Each batch of input is packed, sorted and folded into a run. Then
 * each range of keys is gathered from all runs, and sorted and folded in the same way. Both steps
 * work on pieces that fit a core's cache, and do not care whether the runs are in memory.
 */
public final class SortPipeline {
  private static final int BATCH_ROWS = 160_000;
  private static final int RANGE_ROWS = 1 << 16;

  /** Every range reads from every run, so a large input gets larger batches rather than more. */
  private static final int PREFERRED_RUNS = 96;

  /** A range reads up to a block more than it needs from each run on disk. */
  private static final int BLOCK_BYTES = 8 << 10;

  /** What sorting and folding need for each row, beside two copies of it. */
  private static final int SCRATCH_BYTES_PER_ROW = 48;

  private final MergeSpec spec;
  private final MergeInput input;
  private final MergeContext context;
  private final Budget budget;
  private final Jobs jobs;
  private final RowLayout layout;
  private final Selection selection;
  private final long dictionaryBytes;
  private final long packedBytes;
  private final double expansion;
  private final LongAdder foldedRows = new LongAdder();
  private final Queue<Ledger> dropped = new ConcurrentLinkedQueue<>();
  private @Nullable List<Long> lastCell;

  private record Batch(List<StoredRowGroup> groups, long rows, long workingBytes) {}

  private record Scratch(ColumnVector vector, Rows rows, Reducer reducer) {}

  public SortPipeline(MergeSpec spec, MergeInput input, MergeContext context, Jobs jobs)
      throws IOException {
    this.spec = spec;
    this.input = input;
    this.context = context;
    this.budget = Budget.of(context);
    this.jobs = jobs;
    Sharding sharding = spec.reshaping().sharding();
    Shards shards = sharding == null ? null : Shards.find(spec, sharding, input, context, jobs);
    List<Column> codable =
        input.unfoldedColumns().stream()
            .filter(column -> spec.rounding() == null || !column.name().equals(spec.timeColumn()))
            .toList();
    Map<Column, SharedDictionary> dictionaries =
        SharedDictionary.buildAll(codable, input, budget.dictionaryBytes(), jobs);
    this.dictionaryBytes =
        dictionaries.values().stream().mapToLong(SharedDictionary::retainedBytes).sum();
    this.layout = new RowLayout(spec, input, dictionaries, shards);
    this.selection = new Selection(spec, input, layout);
    this.packedBytes = input.groups().stream().mapToLong(layout::packedBytes).sum();
    long decodedBytes = input.groups().stream().mapToLong(input::decodedBytes).sum();
    this.expansion = Math.max(1, (double) decodedBytes / packedBytes);
  }

  public MergeReport run(RowSink output) throws IOException {
    int blockRows = blockRows();
    try (RunStore store =
        new RunStore(
            context.scratchDir(),
            budget.residentRunBytes(dictionaryBytes),
            blockRows,
            context::spilled)) {
      List<Run> runs = sortBatches(store);
      Pool<Scratch> scratches = newScratches();
      long rangeRows = Math.max(RANGE_ROWS, 4L * blockRows * runs.size());
      jobs.stream(
          new KeyRanges(runs, spec.type() != MergeType.CONCAT).cut(rangeRows, budget.rangeBytes()),
          budget.rangeWindow(),
          range ->
              scratches.use(
                  scratch -> {
                    range.read(scratch.rows);
                    return reduce(scratch.rows, scratch.reducer);
                  }),
          rows -> emit(rows, output));
    }
    return new MergeReport(
        foldedRows.sum(), dropped.stream().reduce(Ledger.EMPTY, Ledger::plus), Ledger.EMPTY);
  }

  /** Small blocks, as long as a key for each of them fits the budget. */
  private int blockRows() {
    long rowBytes = Math.max(1, packedBytes / input.rows());
    long preferred = Math.min(BLOCK_BYTES, budget.rangeBytes() / 16) / rowBytes;
    long needed = 2 * packedBytes / Math.max(1, budget.sampleBytes());
    return (int) Math.max(1, Math.min(BATCH_ROWS, Math.max(preferred, needed)));
  }

  private Pool<Scratch> newScratches() {
    return new Pool<>(
        () ->
            new Scratch(
                new ColumnVector(input.outputSchema().columns().get(0)),
                new Rows(layout.shape()),
                new Reducer(spec.type(), layout.folds())));
  }

  private List<Run> sortBatches(RunStore store) throws IOException {
    List<Batch> batches = batches();
    Pool<Scratch> scratches = newScratches();
    LongAdder rowsRead = new LongAdder();
    LongAdder bytesRead = new LongAdder();
    return jobs.map(
        batches,
        budget.batchWindow(batches.stream().mapToLong(Batch::workingBytes).max().orElseThrow()),
        batch ->
            scratches.use(
                scratch -> {
                  layout.pack(batch.groups, scratch.vector, scratch.rows);
                  rowsRead.add(batch.rows);
                  bytesRead.add(scratch.rows.bytes(0, scratch.rows.count()));
                  context.progress("sorting", rowsRead.sum(), bytesRead.sum());
                  Rows kept = selection.apply(batch.groups, scratch.rows, this::drop);
                  return store.add(reduce(kept, scratch.reducer));
                }));
  }

  private List<Batch> batches() {
    long evenShare = input.rows() / budget.threads() + 1;
    long mostRows =
        Math.max(Math.min(BATCH_ROWS, Math.max(evenShare, 4096)), input.rows() / PREFERRED_RUNS);
    List<Batch> batches = new ArrayList<>();
    List<StoredRowGroup> groups = input.groups();
    for (int from = 0, to = 0; from < groups.size(); from = to) {
      long rows = 0;
      long bytes = 0;
      for (; to < groups.size(); to++) {
        StoredRowGroup next = groups.get(to);
        long more = 2 * layout.packedBytes(next) + (long) SCRATCH_BYTES_PER_ROW * next.rows();
        long mostBytes = Math.min(budget.batchBytes(), Integer.MAX_VALUE);
        if (to > from && (rows + next.rows() > mostRows || bytes + more > mostBytes)) {
          break;
        }
        rows += next.rows();
        bytes += more;
      }
      batches.add(new Batch(groups.subList(from, to), rows, bytes));
    }
    return batches;
  }

  private Rows reduce(Rows rows, Reducer reducer) {
    Rows reduced = reducer.reduce(rows, this::drop);
    if (spec.type() == MergeType.ROLLUP) {
      foldedRows.add((long) rows.count() - reduced.count());
    }
    return reduced;
  }

  private void drop(Rows rows) {
    dropped.add(layout.ledgerOf(rows));
  }

  private void emit(Rows rows, RowSink output) throws IOException {
    for (int from = 0, to; from < rows.count(); from = to) {
      List<Long> cell = layout.cells().of(rows, from);
      if (!cell.equals(lastCell)) {
        output.startCell(layout.cells().arrangement(rows, from).properties());
        lastCell = cell;
      }
      to = endOfCell(rows, from, cell);
      output.add(new PackedSlice(layout, rows, from, to - from, expansion));
    }
  }

  private int endOfCell(Rows rows, int from, List<Long> cell) {
    int inside = from;
    int outside = rows.count();
    while (outside - inside > 1) {
      int middle = (inside + outside) >>> 1;
      if (layout.cells().of(rows, middle).equals(cell)) {
        inside = middle;
      } else {
        outside = middle;
      }
    }
    return outside;
  }
}
