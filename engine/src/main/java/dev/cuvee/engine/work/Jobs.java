package dev.cuvee.engine.work;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.ToLongFunction;

/**
 * One merge's work on the shared threads. One thread submits jobs and takes their results; jobs
 * never wait for each other. After {@link #close} none is running and none will start.
 */
public final class Jobs implements AutoCloseable {
  /** Work on one item. */
  public interface Step<T, R> {
    R apply(T item) throws IOException;
  }

  /** Takes one result. */
  public interface Sink<R> {
    void accept(R result) throws IOException;
  }

  private final MergeContext context;

  /** A running job holds the read lock, and no job gets it while a close is waiting. */
  private final ReadWriteLock running = new ReentrantReadWriteLock(true);

  private boolean closed;

  public Jobs(MergeContext context) {
    this.context = context;
  }

  public <R> Future<R> submit(Callable<R> job) {
    return context
        .workers()
        .submit(
            () -> {
              running.readLock().lock();
              try {
                if (closed) {
                  throw new CancellationException("The merge has stopped");
                }
                context.checkCancelled();
                return job.call();
              } finally {
                running.readLock().unlock();
              }
            });
  }

  /** Waits for a job, and throws what it threw. */
  public static <R> R await(Future<R> job) throws IOException {
    try {
      return job.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The merge was interrupted");
    } catch (ExecutionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(cause);
    }
  }

  /** Gives the sink each item's result in order, with at most {@code window} under way at once. */
  public <T, R> void stream(Iterable<T> items, int window, Step<T, R> step, Sink<R> sink)
      throws IOException {
    Deque<Future<R>> underWay = new ArrayDeque<>();
    Iterator<T> waiting = items.iterator();
    while (waiting.hasNext() || !underWay.isEmpty()) {
      while (waiting.hasNext() && underWay.size() < window) {
        T item = waiting.next();
        underWay.add(submit(() -> step.apply(item)));
      }
      sink.accept(await(underWay.remove()));
    }
  }

  /** Each item's result, in order, with at most {@code window} under way at once. */
  public <T, R> List<R> map(List<T> items, int window, Step<T, R> step) throws IOException {
    List<R> results = new ArrayList<>(items.size());
    stream(items, window, step, results::add);
    return results;
  }

  /** As {@link #map}, for items so quick that a job takes many. */
  public <T, R> List<R> mapSmall(List<T> items, Step<T, R> step) throws IOException {
    List<R> results = new ArrayList<>(items.size());
    int jobCount = 8 * context.parallelism();
    stream(
        Lists.partition(items, items.size() / jobCount + 1),
        jobCount,
        some -> {
          List<R> done = new ArrayList<>(some.size());
          for (T item : some) {
            done.add(step.apply(item));
          }
          return done;
        },
        results::addAll);
    return results;
  }

  /** As {@link #mapSmall}, but on fewer threads if the rows that the items decode are large. */
  public <T, R> List<R> mapSmall(List<T> items, ToLongFunction<T> decodedBytes, Step<T, R> step)
      throws IOException {
    int window =
        Budget.of(context).batchWindow(2 * items.stream().mapToLong(decodedBytes).max().orElse(0));
    return window < context.parallelism() ? map(items, window, step) : mapSmall(items, step);
  }

  @Override
  public void close() {
    running.writeLock().lock();
    try {
      closed = true;
    } finally {
      running.writeLock().unlock();
    }
  }
}
