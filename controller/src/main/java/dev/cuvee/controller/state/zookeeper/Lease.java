package dev.cuvee.controller.state.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Ticker;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How long a leader may answer reads from its in-memory catalog. The epoch fences writes, but a
 * read touches no ZooKeeper, and a leader that wakes from a pause has not yet heard that it was
 * replaced.
 */
public final class Lease {
  private static final Logger LOG = LoggerFactory.getLogger(Lease.class);

  private static final int ANY_VERSION = -1;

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

  /**
   * The lease counts from when the request was sent, since a pause may have delayed the reply.
   *
   * <p>A member of an ensemble answers reads by itself, even while it is cut off and the others
   * expire the session. So an ensemble is sent a transaction that changes nothing, which only a
   * quorum can confirm. A single server is only read, which saves a write to its disk.
   */
  void renew(ZooKeeper session, String path) throws InterruptedException {
    long askedNanos = ticker.read();
    try {
      if (isEnsemble(session)) {
        session.multi(List.of(Op.check(path, ANY_VERSION)));
      }
      endNanos = askedNanos + MILLISECONDS.toNanos(session.getSessionTimeout()) * 2 / 3;
    } catch (KeeperException e) {
      LOG.debug("The lease was not renewed", e);
    }
  }

  /** A single server lists no members. For such a server, this read itself confirms the session. */
  private static boolean isEnsemble(ZooKeeper session)
      throws KeeperException, InterruptedException {
    try {
      byte[] members = session.getConfig(false, null);
      return members != null && members.length > 0;
    } catch (KeeperException.NoNodeException | KeeperException.NoAuthException cannotTell) {
      return true;
    }
  }
}
