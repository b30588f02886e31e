package dev.cuvee.controller.state.catalog;

import dev.cuvee.controller.state.zookeeper.JournaledStore;
import dev.cuvee.controller.state.zookeeper.StoreReading;
import dev.cuvee.controller.state.zookeeper.ZooKeeperStore;
import dev.cuvee.proto.Address;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads the catalog while a dead leader's session runs out, so that the standby that is next in
 * line does not wait for the one and then the other. It never decides who leads.
 */
public final class HeadStart implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HeadStart.class);
  private static final int PROBE_MS = 1000;

  private record Loaded(StoreReading reading, CatalogState state) {}

  private final Callable<StoreReading> reader;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "cuvee-head-start"));
  private boolean hasTried;
  private @Nullable Loaded loaded;

  public HeadStart(Callable<StoreReading> reader) {
    this.reader = reader;
  }

  /** Follows the leader that this controller would succeed, whenever there is one. */
  public void watch(Supplier<Optional<Address>> predecessor) {
    var unused =
        thread.scheduleWithFixedDelay(
            () -> predecessor.get().ifPresent(this::probe),
            PROBE_MS,
            PROBE_MS,
            TimeUnit.MILLISECONDS);
  }

  /** The catalog as the new term finds it, unless nothing was loaded or something changed since. */
  public synchronized Optional<CatalogState> takeFor(ZooKeeperStore term) {
    Optional<Loaded> taken = Optional.ofNullable(loaded);
    forget();
    return taken.filter(early -> term.adopt(early.reading())).map(Loaded::state);
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  /** Tries once for each silence, since a leader that only this host cannot reach may last. */
  synchronized void probe(Address leader) {
    if (accepts(leader)) {
      forget();
    } else if (!hasTried) {
      hasTried = true;
      LOG.info("The leader does not answer; loading the catalog in case it is dead");
      try {
        StoreReading reading = reader.call();
        loaded = new Loaded(reading, StoredRecords.load(new JournaledStore(reading).recover()));
      } catch (Exception e) {
        // A write was half done, or the leader still writes. The next term loads by itself.
        LOG.debug("Could not load the catalog ahead", e);
      }
    }
  }

  private void forget() {
    hasTried = false;
    loaded = null;
  }

  private static boolean accepts(Address leader) {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(leader.getHost(), leader.getHttpPort()), PROBE_MS);
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
