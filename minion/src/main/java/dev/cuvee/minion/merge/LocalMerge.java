package dev.cuvee.minion.merge;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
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
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Merges segment files on this machine, with the same ledger check that a commit makes. */
public final class LocalMerge implements AutoCloseable {
  /** A file up to this size is read whole and cached, rather than opened again for each column. */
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
    Cache<Path, byte[]> smallFiles =
        CacheBuilder.newBuilder()
            .maximumWeight(cacheBytes())
            .<Path, byte[]>weigher((file, bytes) -> bytes.length)
            .build();
    List<Path> outputs = new ArrayList<>();
    MergeContext context = new Context(this, folder, outputs);
    try (Jobs jobs = new Jobs(context)) {
      List<SegmentReader> segments = jobs.mapSmall(files, file -> open(file, smallFiles));
      MergeReport report = engine.merge(spec, segments, context);
      LedgerCheck.verify(
          spec, ledgers(segments), ledgers(jobs.mapSmall(outputs, SegmentReader::open)), report);
      return outputs;
    }
  }

  private long cacheBytes() {
    return memoryBytes / 8;
  }

  private static SegmentReader open(Path file, Cache<Path, byte[]> smallFiles) throws IOException {
    long size = Files.size(file);
    SegmentBytes cached =
        (position, target, length) -> {
          try {
            SegmentBytes.of(smallFiles.get(file, () -> Files.readAllBytes(file)))
                .read(position, target, length);
          } catch (ExecutionException e) {
            throw new IOException("Could not read " + file, e.getCause());
          }
        };
    return SegmentReader.open(
        file.toString(), size, size <= SMALL_FILE_BYTES ? cached : SegmentBytes.of(file));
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
