package dev.cuvee.ingest.rows;

import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.function.IOFunction;

/**
 * Builds or checks several files at once, one on each core. Callers that share an instance share
 * the cores, and take turns file by file. The work on each file reserves its own memory.
 */
public final class FileWorkers {
  private static final int TRANSFERS = 16;

  private final int parallelism;
  private final Semaphore turns;

  public FileWorkers() {
    this(Integer.MAX_VALUE);
  }

  public FileWorkers(int maxAtOnce) {
    this(maxAtOnce, Runtime.getRuntime().availableProcessors());
  }

  private FileWorkers(int maxAtOnce, int cores) {
    this.parallelism = Ints.constrainToRange(maxAtOnce, 1, cores);
    this.turns = new Semaphore(parallelism, true);
  }

  /** For work that waits for the network, and so needs no core. */
  public static FileWorkers forTransfers() {
    return new FileWorkers(TRANSFERS, TRANSFERS);
  }

  /** The results in order, or the first failure in that order. No work outlives the call. */
  public <T, R> List<R> map(List<T> inputs, IOFunction<T, R> work)
      throws IOException, InterruptedException {
    ExecutorService threads =
        Executors.newFixedThreadPool(
            parallelism, new ThreadFactoryBuilder().setNameFormat("ingest-%d").build());
    try {
      List<Future<R>> futures = new ArrayList<>();
      inputs.forEach(input -> futures.add(threads.submit(() -> inTurn(work, input))));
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

  private <T, R> R inTurn(IOFunction<T, R> work, T input) throws IOException, InterruptedException {
    turns.acquire();
    try {
      return work.apply(input);
    } finally {
      turns.release();
    }
  }
}
