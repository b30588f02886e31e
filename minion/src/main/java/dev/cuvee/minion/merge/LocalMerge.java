package dev.cuvee.minion.merge;

import dev.cuvee.format.merge.LedgerCheck;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.SegmentBytes;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.minion.engine.MergeEngine;
import dev.cuvee.minion.engine.work.Jobs;
import dev.cuvee.minion.engine.work.MergeContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Merges segment files on this machine, with the same ledger check that a commit makes. */
public final class LocalMerge implements AutoCloseable {
  /** A file up to this size is read once, rather than opened again for each column. */
  private static final long SMALL_FILE_BYTES = 256 << 10;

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
    AtomicLong heldBytes = new AtomicLong();
    List<Path> outputs = new ArrayList<>();
    MergeContext context = new Context(this, folder, heldBytes, outputs);
    try (Jobs jobs = new Jobs(context)) {
      List<SegmentReader> segments = jobs.mapSmall(files, file -> open(file, heldBytes));
      MergeReport report = engine.merge(spec, segments, context);
      LedgerCheck.verify(
          spec, ledgers(segments), ledgers(jobs.mapSmall(outputs, SegmentReader::open)), report);
      return outputs;
    }
  }

  private SegmentReader open(Path file, AtomicLong heldBytes) throws IOException {
    long size = Files.size(file);
    boolean hold = size <= SMALL_FILE_BYTES && heldBytes.get() + size <= memoryBytes / 3;
    if (!hold) {
      return SegmentReader.open(file.toString(), size, SegmentBytes.of(file));
    }
    byte[] bytes = Files.readAllBytes(file);
    heldBytes.addAndGet(bytes.length);
    return SegmentReader.open(file.toString(), bytes.length, SegmentBytes.of(bytes));
  }

  private static List<Ledger> ledgers(List<SegmentReader> segments) {
    return segments.stream().map(segment -> segment.summary().ledger()).toList();
  }

  @Override
  public void close() {
    workers.shutdown();
  }

  private record Context(
      LocalMerge owner, Path scratchDir, AtomicLong heldBytes, List<Path> outputs)
      implements MergeContext {
    @Override
    public long memoryBudgetBytes() {
      return owner.memoryBytes - heldBytes.get();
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
