package dev.cuvee.format.ingest;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.cuvee.format.segment.SegmentWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/**
 * Builds or checks several files at once, as far as the cores and the heap allow. Callers that
 * share an instance share that allowance, and take turns file by file.
 */
public final class FileWork {
  /** What one file may need: a full row group, its arrays' room to grow, and its encoded pages. */
  private static final long BYTES_PER_FILE = 3 * SegmentWriter.ROW_GROUP_BYTES;

  /** The work on one file. */
  public interface Step<T, R> {
    R apply(T input) throws IOException;
  }

  private final int parallelism;
  private final Semaphore turns;

  public FileWork() {
    this(Integer.MAX_VALUE);
  }

  public FileWork(int maxAtOnce) {
    Runtime runtime = Runtime.getRuntime();
    long fitting = Math.min(runtime.availableProcessors(), runtime.maxMemory() / BYTES_PER_FILE);
    this.parallelism = (int) Math.max(1, Math.min(maxAtOnce, fitting));
    this.turns = new Semaphore(parallelism, true);
  }

  /** For a caller that has only a share of the heap. */
  public static FileWork within(long memoryBytes, int maxAtOnce) {
    return new FileWork((int) Math.min(maxAtOnce, memoryBytes / BYTES_PER_FILE));
  }

  /** The results in order, or the first failure in that order. No step outlives the call. */
  public <T, R> List<R> map(List<T> inputs, Step<T, R> step)
      throws IOException, InterruptedException {
    ExecutorService threads =
        Executors.newFixedThreadPool(
            parallelism, new ThreadFactoryBuilder().setNameFormat("ingest-%d").build());
    try {
      List<Future<R>> futures = new ArrayList<>();
      inputs.forEach(input -> futures.add(threads.submit(() -> inTurn(step, input))));
      List<R> results = new ArrayList<>();
      for (Future<R> future : futures) {
        results.add(future.get());
      }
      return results;
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IOException(cause);
    } finally {
      threads.shutdownNow();
      Uninterruptibles.awaitTerminationUninterruptibly(threads);
    }
  }

  private <T, R> R inTurn(Step<T, R> step, T input) throws IOException, InterruptedException {
    turns.acquire();
    try {
      return step.apply(input);
    } finally {
      turns.release();
    }
  }
}
