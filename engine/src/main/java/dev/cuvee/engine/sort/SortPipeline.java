package dev.cuvee.engine.sort;

import com.google.common.primitives.Longs;
import dev.cuvee.engine.fold.Reducer;
import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.output.OutputSink;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.engine.sort.Run.Span;
import dev.cuvee.engine.work.Budget;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.engine.work.Pool;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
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

  /** Blocks are small enough for a range to span a few of each run, within these bounds. */
  private static final int SMALLEST_BLOCK_BYTES = 16 << 10;

  private static final int LARGEST_BLOCK_BYTES = 256 << 10;

  private final MergeSpec spec;
  private final MergeInput input;
  private final MergeContext context;
  private final Budget budget;
  private final Jobs jobs;
  private final RowLayout layout;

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
    Sharding sharding = spec.layout().sharding();
    Shards shards = sharding == null ? null : Shards.find(spec, sharding, input, context, jobs);
    this.layout = RowLayout.of(spec, input, shards, budget, jobs);
    this.packedBytes = input.groups().stream().mapToLong(layout::packedBytes).sum();
    long decodedBytes = input.groups().stream().mapToLong(input::decodedBytes).sum();
    this.expansion = Math.max(1, (double) decodedBytes / packedBytes);
  }

  /** Makes one of several {@link MergeContext#parts parts} of the output. */
  public MergeReport run(OutputSink output, int part, int parts) throws IOException {
    Selection selection = new Selection(spec, input, layout, part, parts);
    List<Batch> batches = batches(selection);
    long largestBatch = batches.stream().mapToLong(Batch::workingBytes).max().orElseThrow();
    long blockBytes = blockBytes(batches.size());
    RunStore store =
        newStore(budget.residentRunBytes(layout.dictionaryBytes(), largestBatch), blockBytes);
    try {
      List<List<Run>> sets = fittingSets(sortBatches(batches, largestBatch, selection, store));
      while (sets.size() > 1) {
        try (RunStore earlier = store) {
          store = newStore(0, blockBytes);
          sets = fittingSets(mergeEach(sets, store));
        }
      }
      merge(sets.get(0), rows -> emit(rows, output));
    } finally {
      store.close();
    }
    return new MergeReport(
        foldedRows.sum(), dropped.stream().reduce(Ledger.EMPTY, Ledger::plus), Ledger.EMPTY);
  }

  private RunStore newStore(long memoryBytes, long blockBytes) {
    return new RunStore(context.scratchDir(), memoryBytes, blockBytes, context::spilled);
  }

  private long blockBytes(int runs) {
    long rangeBytes = Math.min(budget.rangeBytes(), RANGE_ROWS * (packedBytes / input.rows()));
    long preferred =
        Longs.constrainToRange(rangeBytes / 2 / runs, SMALLEST_BLOCK_BYTES, LARGEST_BLOCK_BYTES);
    return Math.min(preferred, budget.rangeBytes() / 4);
  }

  private Pool<Scratch> newScratches(long mostBytes) {
    return new Pool<>(
        () ->
            new Scratch(
                new ColumnVector(input.outputSchema().columns().get(0)),
                new Rows(layout.shape()),
                new Reducer(spec.type(), layout.folds())),
        scratch -> scratch.rows.retainedBytes() <= mostBytes);
  }

  private List<Run> sortBatches(
      List<Batch> batches, long largestBatch, Selection selection, RunStore store)
      throws IOException {
    Pool<Scratch> scratches = newScratches(largestBatch);
    LongAdder rowsRead = new LongAdder();
    LongAdder bytesRead = new LongAdder();
    return jobs.map(
        batches,
        budget.batchWindow(largestBatch),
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

  /** Parts the runs into as few sets of neighbours as can each be merged at once. */
  private List<List<Run>> fittingSets(List<Run> runs) {
    List<List<Run>> sets = new ArrayList<>();
    for (int from = 0, to = 0; from < runs.size(); from = to) {
      for (long bytes = 0; to < runs.size(); to++) {
        bytes += runs.get(to).largestBlockBytes();
        if (to - from >= 2 && bytes > budget.openBlockBytes()) {
          break;
        }
      }
      sets.add(runs.subList(from, to));
    }
    return sets;
  }

  /** Merges each set into one longer run. */
  private List<Run> mergeEach(List<List<Run>> sets, RunStore store) throws IOException {
    List<Run> longer = new ArrayList<>();
    for (List<Run> set : sets) {
      List<Run.Block> blocks = new ArrayList<>();
      merge(set, rows -> blocks.addAll(store.add(rows).blocks()));
      longer.add(new Run(blocks));
    }
    return longer;
  }

  /** Gives the sink all rows of the runs, sorted and folded, a range at a time. */
  private void merge(List<Run> runs, Jobs.Sink<Rows> sink) throws IOException {
    long openBytes = runs.stream().mapToLong(Run::largestBlockBytes).sum();
    Pool<Scratch> scratches = newScratches(2 * (budget.rangeBytes() + openBytes));
    KeyRanges ranges =
        new KeyRanges(runs, spec.type() != MergeType.CONCAT, RANGE_ROWS, budget.rangeBytes());
    jobs.stream(
        () -> ranges,
        budget.rangeWindow(openBytes),
        (List<Span> range) ->
            scratches.use(
                scratch -> {
                  scratch.rows.clear();
                  range.forEach(span -> scratch.rows.addAll(span.rows(), span.from(), span.to()));
                  return reduce(scratch.rows, scratch.reducer);
                }),
        sink);
  }

  private List<Batch> batches(Selection selection) {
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
        long more = workingBytes(next, selection);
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

  private long workingBytes(StoredRowGroup group, Selection selection) {
    long bytes = 2 * layout.packedBytes(group) + (long) Budget.SORT_BYTES_PER_ROW * group.rows();
    // To filter, shard or fill a batch, its columns are decoded side by side.
    boolean decodes =
        !selection.keepsAll() || spec.layout().sharding() != null || spec.metrics().hasSources();
    return decodes ? bytes + input.decodedBytes(group) : bytes;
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

  private void emit(Rows rows, OutputSink output) throws IOException {
    for (int from = 0, to; from < rows.count(); from = to) {
      List<Long> cell = layout.cells().of(rows, from);
      if (!cell.equals(lastCell)) {
        output.startCell(layout.cells().arrangement(rows, from).properties());
        lastCell = cell;
      }
      to =
          rows.endWithin(
              from, endOfCell(rows, from, cell), (long) ((double) budget.chunkBytes() / expansion));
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
