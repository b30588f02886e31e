package dev.cuvee.cli.server;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The servers and resources that a process has started. They are closed in reverse order, also on
 * SIGTERM or Ctrl-C.
 */
public final class Lifetime implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Lifetime.class);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(30);

  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  public Lifetime() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::closeWithinLimit));
  }

  public synchronized <T extends AutoCloseable> T add(T part) {
    parts.push(part);
    return part;
  }

  /** Blocks until a signal ends the process. */
  public void runUntilStopped() throws InterruptedException {
    new CountDownLatch(1).await();
  }

  @Override
  public synchronized void close() {
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        LOG.warn("Could not stop cleanly", e);
      }
    }
  }

  /** Has a time limit, since closing a server may wait for the thread that called System.exit. */
  private void closeWithinLimit() {
    Thread closer = new Thread(this::close, "stop");
    closer.start();
    Uninterruptibles.joinUninterruptibly(closer, STOP_LIMIT);
  }
}
