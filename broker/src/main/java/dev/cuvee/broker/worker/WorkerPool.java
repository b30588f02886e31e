package dev.cuvee.broker.worker;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.cuvee.broker.sql.Deadline;
import dev.cuvee.broker.sql.QueryLimits;
import dev.cuvee.broker.syntax.QueryError;
import dev.cuvee.broker.syntax.QueryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;

/** A bounded number of workers, started when queries need them and stopped when none do. */
public final class WorkerPool implements AutoCloseable {
  /** What a query does with its worker. */
  @FunctionalInterface
  public interface Job<T> {
    T runOn(Worker worker) throws QueryException, IOException;
  }

  private final Path segmentFolder;
  private final Path scratch;
  private final QueryLimits limits;
  private final Semaphore slots;
  private final Set<Worker> all = new HashSet<>();
  private final Deque<Worker> idle = new ArrayDeque<>();
  private final Set<Worker> recentlyUsed = new HashSet<>();
  private boolean closed;

  public WorkerPool(int size, Path segmentFolder, Path scratch, QueryLimits limits) {
    this.segmentFolder = segmentFolder;
    this.scratch = scratch;
    this.limits = limits;
    slots = new Semaphore(size, /* fair= */ true);
  }

  /** Waits for a free worker, and lends it to the job. */
  public <T> T submit(Deadline deadline, Job<T> job)
      throws QueryException, IOException, InterruptedException {
    if (!slots.tryAcquire(deadline.remaining().toNanos(), NANOSECONDS)) {
      throw deadline.exceeded();
    }
    try {
      Worker worker = take();
      try {
        return job.runOn(worker);
      } finally {
        giveBack(worker);
      }
    } finally {
      slots.release();
    }
  }

  /** Stops the workers that have had no job since the last call. */
  public synchronized void retireUnused() {
    while (!idle.isEmpty() && !recentlyUsed.contains(idle.getLast())) {
      retire(idle.removeLast());
    }
    recentlyUsed.clear();
  }

  @Override
  public synchronized void close() {
    closed = true;
    all.forEach(Worker::kill);
  }

  private synchronized Worker take() throws IOException, QueryException {
    if (closed) {
      throw new QueryException(QueryError.EXECUTION, "the broker is stopping");
    }
    // An operator or a cleaner of temporary files may have emptied the broker's cache.
    Files.createDirectories(segmentFolder);
    Files.createDirectories(scratch);
    while (!idle.isEmpty()) {
      Worker worker = idle.removeFirst();
      if (worker.isUsable()) {
        return worker;
      }
      retire(worker);
    }
    Worker worker = new Worker(segmentFolder, scratch, limits);
    all.add(worker);
    return worker;
  }

  private synchronized void giveBack(Worker worker) {
    idle.addFirst(worker);
    recentlyUsed.add(worker);
  }

  private void retire(Worker worker) {
    all.remove(worker);
    worker.kill();
  }
}
