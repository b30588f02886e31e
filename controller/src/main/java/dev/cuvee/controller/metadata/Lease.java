package dev.cuvee.controller.metadata;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Ticker;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How long a leader may trust its memory. The epoch fences writes, but a read touches no ZooKeeper,
 * and a leader that wakes from a pause has not yet heard that it was replaced.
 */
public final class Lease {
  private static final Logger LOG = LoggerFactory.getLogger(Lease.class);

  private final Ticker ticker;
  private volatile long endNanos;

  public Lease(Ticker ticker) {
    this.ticker = ticker;
    endNanos = ticker.read();
  }

  /** While this holds, the session that won the election cannot have expired. */
  public boolean isHeld() {
    return endNanos - ticker.read() > 0;
  }

  /** Counts from the question, not the answer, which may have waited out a pause. */
  void renew(ZooKeeper session, String path) throws InterruptedException {
    long askedNanos = ticker.read();
    try {
      session.exists(path, false);
      endNanos = askedNanos + MILLISECONDS.toNanos(session.getSessionTimeout()) * 2 / 3;
    } catch (KeeperException e) {
      LOG.debug("The lease was not renewed", e);
    }
  }
}
