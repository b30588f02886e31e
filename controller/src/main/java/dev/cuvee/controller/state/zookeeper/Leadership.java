package dev.cuvee.controller.state.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.MoreExecutors;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.Address;
import dev.cuvee.proto.client.Cluster;
import dev.cuvee.proto.security.ZooKeeperGuard;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.leader.LeaderSelector;
import org.apache.curator.framework.recipes.leader.LeaderSelectorListenerAdapter;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes part in Curator's leader election. A term lasts from winning until losing the lead. The
 * election only decides who should lead; the store's epoch is what stops a deposed leader from
 * writing.
 */
public final class Leadership implements AutoCloseable {
  /** What a controller does while it leads. */
  public interface Term {
    /**
     * Throws if this controller must not lead. Called before joining the election, and before each
     * term.
     */
    void checkEligible() throws IOException;

    /**
     * Loads the state. Running {@code resign} ends the term, and the controller rejoins the
     * election.
     */
    void begin(ZooKeeperStore store, Runnable resign) throws IOException;

    /** Follows every {@link #begin}, even a failed one. */
    void end();
  }

  private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);
  private static final int CONNECT_WAIT_SECONDS = 30;
  private static final int CLOSE_WAIT_SECONDS = 3;
  private static final int RENEWAL_PERIOD_MS = 250;

  private final CuratorFramework curator;
  private final Cluster cluster;
  private final Address address;
  private final Term term;
  private final Lease lease;
  private final String electionPath;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "cuvee-leader"));
  private final LeaderSelector selector;
  private final CompletableFuture<Address> firstTerm = new CompletableFuture<>();
  private boolean joined;

  public Leadership(
      CuratorFramework curator, Cluster cluster, Address address, Term term, Lease lease) {
    this.curator = curator;
    this.cluster = cluster;
    this.address = address;
    this.term = term;
    this.lease = lease;
    electionPath = Candidates.electionPath(cluster);
    selector =
        new LeaderSelector(
            curator,
            electionPath,
            thread,
            new LeaderSelectorListenerAdapter() {
              @Override
              public void takeLeadership(CuratorFramework client) throws InterruptedException {
                lead();
              }
            });
    selector.setId(Candidates.id(address));
    selector.autoRequeue();
  }

  /**
   * Joins the election. If there is no other candidate, it returns once this one leads.
   *
   * @param standalone no other controller can be running, so any other candidate is a dead one
   */
  public void start(boolean standalone) throws IOException {
    try {
      if (!curator.blockUntilConnected(CONNECT_WAIT_SECONDS, SECONDS)) {
        throw new IOException("Could not reach ZooKeeper at " + cluster.zkAddress());
      }
      ZooKeeperGuard.checkAccess(curator, cluster.rootPath(), cluster.security());
      term.checkEligible();
      boolean alone = removeDeadCandidates(standalone) == 0;
      selector.start();
      joined = true;
      if (alone) {
        awaitFirstTermOrRival();
      }
    } catch (IOException | InvalidInputException e) {
      throw e;
    } catch (ExecutionException e) {
      throw new IOException(requireNonNull(e.getCause()).getMessage(), e.getCause());
    } catch (Exception e) {
      throw new IOException("Could not join the election in ZooKeeper: " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    if (joined) {
      joined = false;
      selector.close();
    }
    MoreExecutors.shutdownAndAwaitTermination(thread, CLOSE_WAIT_SECONDS, SECONDS);
  }

  private void awaitFirstTermOrRival() throws Exception {
    while (true) {
      try {
        firstTerm.get(1, SECONDS);
        return;
      } catch (TimeoutException e) {
        var leader = selector.getLeader();
        if (leader.isLeader() && !leader.getId().equals(selector.getId())) {
          return;
        }
      }
    }
  }

  /**
   * A killed controller stays a candidate until its session expires. One that had the address which
   * this process has just bound is surely dead. Returns how many candidates remain.
   */
  private int removeDeadCandidates(boolean all) throws Exception {
    int remaining = 0;
    curator.createContainers(electionPath);
    for (String candidate : curator.getChildren().forPath(electionPath)) {
      String path = electionPath + "/" + candidate;
      try {
        if (all || selector.getId().equals(new String(curator.getData().forPath(path), UTF_8))) {
          curator.delete().forPath(path);
        } else {
          remaining++;
        }
      } catch (KeeperException.NoNodeException e) {
        LOG.debug("Candidate {} left by itself", candidate, e);
      }
    }
    return remaining;
  }

  /** Curator interrupts this when the connection is in doubt, and on close. */
  private void lead() throws InterruptedException {
    CountDownLatch resigned = new CountDownLatch(1);
    boolean failed = false;
    try {
      ZooKeeper session = curator.getZookeeperClient().getZooKeeper();
      term.checkEligible();
      ZooKeeperStore store = ZooKeeperStore.beginTerm(curator, cluster);
      term.begin(store, resigned::countDown);
      lease.renew(session, electionPath);
      store.announce(address);
      LOG.info("Leading cluster {}", cluster.name());
      firstTerm.complete(address);
      while (!resigned.await(RENEWAL_PERIOD_MS, MILLISECONDS)) {
        lease.renew(session, electionPath);
      }
    } catch (InterruptedException e) {
      LOG.info("No longer leading cluster {}", cluster.name());
    } catch (Exception e) {
      LOG.error("Could not take the lead of cluster {}: {}", cluster.name(), e.toString());
      firstTerm.completeExceptionally(e);
      failed = true;
    } finally {
      term.end();
    }
    if (failed) {
      // Without a pause, this controller would win again at once and fail in a tight loop.
      SECONDS.sleep(1);
    }
  }
}
