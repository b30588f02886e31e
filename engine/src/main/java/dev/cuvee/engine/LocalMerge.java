package dev.cuvee.engine;

import com.google.common.collect.Lists;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.format.merge.LedgerCheck;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.SegmentMetrics;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.SegmentReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Merges segment files on this machine, with the same ledger check that a commit makes. */
public final class LocalMerge implements AutoCloseable {

  private final MergeEngine engine;
  private final long memoryBytes;
  private final int threads;
  private final ExecutorService workers;

  public LocalMerge(MergeEngine engine, long memoryBytes, int threads) {
    this.engine = engine;
    this.memoryBytes = memoryBytes;
    this.threads = threads;
    this.workers = Executors.newFixedThreadPool(threads);
  }

  /** Writes the merged segments to an empty folder, and returns them in order. */
  public List<Path> merge(MergeSpec spec, List<Path> files, Path folder) throws IOException {
    SmallFiles smallFiles = new SmallFiles(cacheBytes());
    List<Path> outputs = new ArrayList<>();
    MergeContext context = new Context(this, folder, outputs);
    try (InputOpener opener = new InputOpener(spec, context);
        Jobs jobs = new Jobs(context)) {
      List<SegmentReader> segments =
          opener.open(files, file -> smallFiles.open(file.toString(), file));
      MergeReport report = engine.merge(spec, segments, context);
      LedgerCheck.verify(
          spec.keptBy(Lists.transform(segments, SegmentMetrics::of)),
          ledgers(segments),
          jobs.mapSmall(outputs, output -> SegmentReader.open(output).summary().ledger()),
          report);
      return outputs;
    }
  }

  private long cacheBytes() {
    return memoryBytes / 8;
  }

  private static List<Ledger> ledgers(List<SegmentReader> segments) {
    return segments.stream().map(segment -> segment.summary().ledger()).toList();
  }

  @Override
  public void close() {
    workers.shutdown();
  }

  private record Context(LocalMerge owner, Path scratchDir, List<Path> outputs)
      implements MergeContext {
    @Override
    public long memoryBudgetBytes() {
      return owner.memoryBytes - owner.cacheBytes();
    }

    @Override
    public ExecutorService workers() {
      return owner.workers;
    }

    @Override
    public int parallelism() {
      return owner.threads;
    }

    @Override
    public void addOutput(Path file) {
      outputs.add(file);
    }
  }
}
