package dev.cuvee.engine.work;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * The threads that merges share. While one waits for the network, the pool has an extra thread, so
 * a stalled fetch holds up no other merge.
 */
public final class Workers extends ThreadPoolExecutor {
  /** Something that takes long and needs no core. */
  public interface Wait {
    void run() throws IOException;
  }

  private static final ThreadLocal<Workers> POOL_OF_THREAD = new ThreadLocal<>();

  public Workers(int threads, ThreadFactory factory) {
    super(threads, threads, 0, SECONDS, new LinkedBlockingQueue<>(), factory);
  }

  /** Adds a thread for as long as a worker waits. Any other thread just waits. */
  public static void withStandIn(Wait wait) throws IOException {
    Workers pool = POOL_OF_THREAD.get();
    if (pool == null) {
      wait.run();
      return;
    }
    pool.grow();
    try {
      wait.run();
    } finally {
      pool.shrink();
    }
  }

  @Override
  protected void beforeExecute(Thread thread, Runnable job) {
    POOL_OF_THREAD.set(this);
  }

  private synchronized void grow() {
    setMaximumPoolSize(getMaximumPoolSize() + 1);
    setCorePoolSize(getCorePoolSize() + 1);
  }

  private synchronized void shrink() {
    setCorePoolSize(getCorePoolSize() - 1);
    setMaximumPoolSize(getMaximumPoolSize() - 1);
  }
}
