package dev.cuvee.controller.state.backup;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.Committed;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.RecoveryArea;
import dev.cuvee.proto.JournalEntry;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a copy of the catalog in the deep store, so that the store alone can rebuild the cluster.
 * Whoever acknowledges a change, or removes a file, calls {@link #confirm} first.
 */
public final class Backups {
  private static final Logger LOG = LoggerFactory.getLogger(Backups.class);

  /** A failed backup may have cost seconds of work, so the timer lets this many turns pass. */
  private static final int TURNS_AFTER_FAILURE = 20;

  private final Catalog catalog;
  private final RecoveryArea area;
  private final BooleanSupplier leads;
  private final AtomicLong terms = new AtomicLong();

  /** The journal of the latest term as leader. Requests that outlive the term still use it. */
  private volatile @Nullable Journal journal;

  private int turnsToSkip;

  /** {@code leads} must turn false before another controller can be elected. */
  public Backups(Catalog catalog, RecoveryArea area, BooleanSupplier leads) {
    this.leads = leads;
    this.catalog = catalog;
    this.area = area;
    catalog.onCommit(this::note);
  }

  /** Call once the catalog is open, and before anything else changes it. */
  public void beginTerm() throws IOException {
    List<BackupFile> files = BackupFile.listIn(area);
    // The first change of a new catalog must not reach the journal of the one that was lost.
    journal = null;
    terms.incrementAndGet();
    StoreOwnership.settle(catalog, area, files);
    CatalogState state = catalog.state();
    List<BackupFile> own =
        files.stream().filter(file -> file.catalogId().equals(state.identity().getId())).toList();
    Journal begun = new Journal(area, state, own);
    if (own.isEmpty()) {
      // This claims the generation. A catalog that is lost before its claim lands shares the
      // generation with its successor, but has made no change, so a restore can tell them apart.
      begun.flush();
    }
    journal = begun;
    StoreOwnership.warning(state).ifPresent(LOG::warn);
  }

  /** Take this before a change is made, and give it to {@link #confirm}. */
  public long term() {
    return terms.get();
  }

  /**
   * Waits until the deep store has every change that was committed before the call.
   *
   * @return whether any restore will bring those changes back. That is not certain once the term is
   *     over, since a successor may have restored the catalog before they reached the store
   */
  public boolean confirm(long term) throws IOException {
    Journal current = journal;
    if (current == null) {
      return false;
    }
    current.flush();
    return leads.getAsBoolean() && term == term();
  }

  /** Stores the changes that nobody waits for, and a new backup if one is due. For one thread. */
  public void tick() {
    if (!catalog.isOpen() || journal == null || turnsToSkip-- > 0) {
      return;
    }
    turnsToSkip = 0;
    try {
      currentJournal().flush();
      currentJournal().backUpIfDue();
    } catch (IOException e) {
      LOG.warn("Could not back the catalog up in the deep store: {}", e.toString());
      turnsToSkip = TURNS_AFTER_FAILURE;
    }
  }

  /**
   * Runs an erasure, and then replaces the backups. Their records hold the smallest and largest
   * values of the erased segments. Returns how many files the erasure deleted.
   */
  public int erasing(String table, IOSupplier<Integer> erasure) throws IOException {
    Optional<String> foreign = StoreOwnership.warning(catalog.state());
    if (foreign.isPresent()) {
      throw new IOException(foreign.get());
    }
    int setAside = area.listSetAside(table).size();
    if (setAside > 0) {
      throw new IOException(
          "%d files that a restore set aside may hold the rows too. Take what you need from Unsettled.Segments/%s in the deep store, then delete them"
              .formatted(setAside, table));
    }
    int erased = erasure.get();
    currentJournal().replaceHistory();
    return erased;
  }

  /** The same store, except that it removes no file that a restore would need. */
  public DeepStore guard(DeepStore store) {
    return new GuardedStore(store, this);
  }

  /**
   * Whether a file may be removed. Work that began before ZooKeeper was lost can get here
   * afterwards, when the catalog is empty or restored. So the catalog is checked again, and a file
   * that it may need stays.
   */
  boolean mayRemove(String table, String file, boolean forGood) throws IOException {
    long term = term();
    CatalogState state = currentJournal().latest();
    if (state.findTable(table).flatMap(known -> known.segment(file)).isPresent()
        || (state.identity().getOnForeignStore() && (forGood || !knows(state, table)))) {
      return false;
    }
    if (!confirm(term)) {
      throw new IOException(
          "%s was not removed, since this controller no longer leads".formatted(file));
    }
    return true;
  }

  private static boolean knows(CatalogState state, String table) {
    return state.findTable(table).isPresent()
        || state.cluster().getDroppedTablesList().stream()
            .anyMatch(dropped -> dropped.getName().equals(table));
  }

  void release(String table, String file) throws IOException {
    currentJournal().release(table, file);
  }

  private void note(Committed transaction) {
    Journal current = journal;
    JournalEntry entry = transaction.journalEntry();
    if (current != null && entry != null) {
      current.note(entry, catalog.state());
    }
  }

  private Journal currentJournal() {
    Journal current = journal;
    if (current == null) {
      throw new NotLeaderException();
    }
    return current;
  }
}
