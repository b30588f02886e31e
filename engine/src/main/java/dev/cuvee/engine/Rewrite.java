package dev.cuvee.engine;

import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.output.SegmentOutput;
import dev.cuvee.engine.sort.Shards;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.merge.Arrangement;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.RewriteReport;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites segments each on its own, and only those that need it. With a filter in the spec, those
 * are the ones that lose rows; their other rows stay in order. Without one, they are the ones that
 * lack the spec's columns, order or partitions, or the newest format.
 */
public final class Rewrite {
  private enum Need {
    NOTHING,
    /** No row moves, so the chunks that stay the same are copied. */
    COPY,
    SORT
  }

  /** The groups are null if the segment's row groups are too large, and so must be split first. */
  private record Finding(
      SegmentReader segment,
      MergeInput input,
      Need need,
      @Nullable List<FilteredRowGroup> groups) {}

  private final MergeSpec spec;
  private final @Nullable RowFilter filter;
  private final MergeContext context;
  private final List<Finding> findings = new ArrayList<>();

  private Rewrite(MergeSpec spec, MergeContext context) {
    this.spec = spec;
    this.filter = spec.rowFilter().orElse(null);
    this.context = context;
  }

  /** Finds what the segments need, and writes nothing. They all have rows. */
  public static Rewrite examine(MergeSpec spec, List<SegmentReader> segments, MergeContext context)
      throws IOException {
    Rewrite rewrite = new Rewrite(spec, context);
    List<MergeInput> inputs =
        segments.stream().map(segment -> new MergeInput(spec, List.of(segment))).toList();
    try (MergeMemory memory = new MergeMemory(inputs, context);
        Jobs jobs = new Jobs(context)) {
      rewrite.findings.addAll(
          jobs.mapSmall(
              inputs,
              input -> input.groups().stream().mapToLong(input::decodedBytes).max().orElse(0),
              input -> rewrite.examine(input, memory)));
    }
    return rewrite;
  }

  /** Whether the segment at this position will be rewritten. */
  public boolean changes(int position) {
    return findings.get(position).need != Need.NOTHING;
  }

  private Finding examine(MergeInput stored, MergeMemory memory) throws IOException {
    SegmentReader segment = stored.segments().get(0);
    Set<String> deciding = Set.copyOf(filter == null ? spec.layout().sortedBy() : filter.columns());
    MergeInput input = memory.fit(spec, stored, deciding::contains);
    List<FilteredRowGroup> groups = filterGroups(input);
    Need need;
    if (filter != null) {
      need =
          groups.stream().allMatch(group -> group.dropped().isEmpty()) ? Need.NOTHING : Need.COPY;
    } else if (!isSharded(segment) && !(isPartitioned(input) && isSorted(input))) {
      need = Need.SORT;
    } else {
      boolean current =
          segment.hasFormatOf(spec.storedSchema())
              && Set.copyOf(segment.columns()).containsAll(spec.storedSchema().columns());
      need = current ? Need.NOTHING : Need.COPY;
    }
    return new Finding(segment, stored, need, input.equals(stored) ? groups : null);
  }

  private List<FilteredRowGroup> filterGroups(MergeInput input) throws IOException {
    List<FilteredRowGroup> groups = new ArrayList<>();
    for (StoredRowGroup group : input.groups()) {
      context.checkCancelled();
      groups.add(
          filter == null
              ? new FilteredRowGroup(input, group, new BitSet())
              : FilteredRowGroup.keeping(filter, input, group));
    }
    return groups;
  }

  /** Shards take the place of the table's partitions and order. */
  private static boolean isSharded(SegmentReader segment) {
    Arrangement arrangement = Arrangement.fromProperties(segment.properties());
    return arrangement.shard() != null || !arrangement.shardedBy().isEmpty();
  }

  private boolean isPartitioned(MergeInput input) {
    return spec.layout().partitions().stream()
        .allMatch(by -> Concatenation.inOnePartition(by, input));
  }

  private boolean isSorted(MergeInput input) throws IOException {
    List<ColumnVector> earlier = List.of();
    for (StoredRowGroup group :
        spec.layout().sortedBy().isEmpty() ? List.<StoredRowGroup>of() : input.groups()) {
      List<ColumnVector> keys = new ArrayList<>();
      for (String name : spec.layout().sortedBy()) {
        keys.add(input.asStored(name).readAll(group));
      }
      if (!earlier.isEmpty()
          && Shards.compare(earlier, earlier.get(0).rowCount() - 1, keys, 0) > 0) {
        return false;
      }
      for (int row = 1; row < group.rows(); row++) {
        if (Shards.compare(keys, row - 1, keys, row) > 0) {
          return false;
        }
      }
      earlier = keys;
    }
    return true;
  }

  /** Hands the outputs to the context, in the order of their inputs. */
  public RewriteReport write() throws IOException {
    List<Integer> outputs = new ArrayList<>();
    MergeReport report = MergeReport.NONE;
    for (Finding finding : findings) {
      if (finding.need == Need.NOTHING) {
        outputs.add(RewriteReport.UNCHANGED);
        continue;
      }
      Path folder = Files.createDirectory(context.scratchDir().resolve("input-" + outputs.size()));
      OneInput own = new OneInput(context, folder, new AtomicInteger());
      report =
          report.plus(
              finding.need == Need.SORT
                  ? MergeEngine.DEFAULT.merge(spec, List.of(finding.segment), own)
                  : copy(finding, own));
      outputs.add(own.outputs.get());
    }
    return new RewriteReport(outputs, report);
  }

  private MergeReport copy(Finding finding, MergeContext own) throws IOException {
    try (MergeMemory memory = new MergeMemory(List.of(finding.input), own);
        Jobs jobs = new Jobs(own);
        SegmentOutput output =
            new SegmentOutput(finding.input, Long.MAX_VALUE, /* maySplice= */ true, own, jobs)) {
      List<FilteredRowGroup> groups =
          finding.groups != null
              ? finding.groups
              : filterGroups(memory.fit(spec, finding.input, column -> true));
      output.startCell(Arrangement.fromProperties(finding.segment.properties()).properties());
      for (FilteredRowGroup group : groups) {
        output.add(group);
      }
      output.finish();
      Ledger dropped =
          jobs
              .mapSmall(
                  groups,
                  group -> group.input().decodedBytes(group.group()),
                  FilteredRowGroup::droppedLedger)
              .stream()
              .reduce(Ledger.EMPTY, Ledger::plus);
      return new MergeReport(0, dropped, Ledger.EMPTY);
    }
  }

  /** Gives one input's outputs a folder of their own, and counts them. */
  private record OneInput(MergeContext whole, Path scratchDir, AtomicInteger outputs)
      implements MergeContext {
    @Override
    public long memoryBudgetBytes() {
      return whole.memoryBudgetBytes();
    }

    @Override
    public ExecutorService workers() {
      return whole.workers();
    }

    @Override
    public void spilled(long bytes) {
      whole.spilled(bytes);
    }

    @Override
    public int parallelism() {
      return whole.parallelism();
    }

    @Override
    public void addOutput(Path file) {
      outputs.incrementAndGet();
      whole.addOutput(file);
    }

    @Override
    public void progress(String phase, long rows, long bytes) {
      whole.progress(phase, rows, bytes);
    }

    @Override
    public void checkCancelled() {
      whole.checkCancelled();
    }
  }
}
