package dev.cuvee.controller.state.catalog;

import com.google.common.base.Stopwatch;
import com.google.protobuf.ByteString;
import dev.cuvee.controller.state.zookeeper.JournaledStore;
import dev.cuvee.controller.state.zookeeper.MetadataStore;
import dev.cuvee.proto.JournalPage.Write;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The single writer. Transactions run one at a time, on their callers' threads. Each becomes
 * visible, whole, once it is durable. Reads take no lock. Unless this controller leads, reads and
 * writes throw {@link NotLeaderException}.
 */
public final class Catalog {
  private static final Logger LOG = LoggerFactory.getLogger(Catalog.class);

  private record Term(JournaledStore store, Runnable resign, CatalogState state) {}

  private final InstantSource clock;
  private final WatermarkSource watermarks;
  private final Supplier<UUID> ids;
  private final List<Consumer<Committed>> listeners = new ArrayList<>();
  private volatile @Nullable Term term;

  public Catalog(InstantSource clock, WatermarkSource watermarks) {
    this(clock, watermarks, UUID::randomUUID);
  }

  /** For tests: with a fixed clock and seeded ids, the same calls store the same bytes. */
  public Catalog(InstantSource clock, WatermarkSource watermarks, Supplier<UUID> ids) {
    this.ids = ids;
    this.clock = clock;
    this.watermarks = watermarks;
  }

  /** Loads the catalog. If a write fails later, the catalog closes and runs {@code resign}. */
  public void open(MetadataStore store, Runnable resign) throws IOException {
    open(store, resign, Optional.empty());
  }

  /** The same, for a store whose contents a {@link HeadStart} may have loaded already. */
  public synchronized void open(MetadataStore store, Runnable resign, Optional<CatalogState> loaded)
      throws IOException {
    JournaledStore journaled = new JournaledStore(store);
    Collection<ByteString> values = journaled.recover();
    term =
        new Term(journaled, resign, loaded.isPresent() ? loaded.get() : StoredRecords.load(values));
  }

  /** The listener runs after each stored transaction, and holds up the next. It must not throw. */
  public synchronized void onCommit(Consumer<Committed> listener) {
    listeners.add(listener);
  }

  public synchronized void close() {
    term = null;
  }

  public boolean isOpen() {
    return term != null;
  }

  /** Everything, as of the last transaction. */
  public CatalogState state() {
    return currentTerm().state();
  }

  /** Short for {@code state().table(name)}. */
  public TableSnapshot table(String name) {
    return state().table(name);
  }

  /**
   * Runs the function and stores its changes, all or none, whatever their size. If it throws,
   * nothing changes. It holds up all other writers, so it must do no I/O.
   *
   * @throws OutcomeUnknownException if the store failed
   */
  public synchronized <T> T compute(Function<Transaction, T> change) {
    Term current = currentTerm();
    Transaction transaction = new Transaction(current.state(), clock.instant(), ids);
    T result = change.apply(transaction);
    Collection<Write> writes = transaction.finish(watermarks);
    if (!writes.isEmpty()) {
      Stopwatch writing = Stopwatch.createStarted();
      store(current, writes);
      term = new Term(current.store(), current.resign(), transaction.state());
      Committed committed = transaction.committed(writing.elapsed());
      listeners.forEach(listener -> listener.accept(committed));
    }
    return result;
  }

  /** As {@link #compute}, with no result. */
  public void update(Consumer<Transaction> change) {
    compute(
        transaction -> {
          change.accept(transaction);
          return transaction;
        });
  }

  private void store(Term current, Collection<Write> writes) {
    try {
      current.store().write(writes);
    } catch (IOException e) {
      LOG.warn("A write failed, so the catalog must be loaded again: {}", e.getMessage());
      term = null;
      current.resign().run();
      throw new OutcomeUnknownException(e);
    }
  }

  private Term currentTerm() {
    Term current = term;
    if (current == null) {
      throw new NotLeaderException();
    }
    return current;
  }
}
