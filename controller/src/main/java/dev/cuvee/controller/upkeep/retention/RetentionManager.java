package dev.cuvee.controller.upkeep.retention;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Joiner;
import dev.cuvee.controller.queue.timers.PeriodicTask;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.HeadWriter;
import dev.cuvee.controller.state.catalog.HistoryRemoval;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import dev.cuvee.controller.state.catalog.OutsideReplacements;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import dev.cuvee.controller.state.deepstore.TempFolder;
import dev.cuvee.format.table.RetentionConfig;
import dev.cuvee.proto.DroppedTable;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.LineageEntry.State;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Expires old segments, retires hidden ones and orphans, and empties the trash. A lineage entry
 * names its files until they have moved, so a run that is cut short at any point is completed by
 * the next.
 */
public record RetentionManager(
    Catalog catalog, DeepStore store, Path tempDir, InstantSource clock, RetentionSettings settings)
    implements PeriodicTask {
  private static final Logger LOG = LoggerFactory.getLogger(RetentionManager.class);

  /** Added to the orphans' life, so that a life of zero does not sweep every upload in progress. */
  private static final Duration TIME_TO_PUBLISH = Duration.ofMinutes(1);

  @Override
  public String name() {
    return "RetentionManager";
  }

  @Override
  public Duration initialDelay() {
    return settings.initialDelay();
  }

  @Override
  public Duration period() {
    return settings.period();
  }

  /** One table's failure does not stop the others; it is thrown at the end. */
  @Override
  public void runForAll() throws IOException {
    CatalogState state = catalog.state();
    Set<String> tables = new TreeSet<>(store.tablesInTrash());
    tables.addAll(state.tableNames());
    state.cluster().getDroppedTablesList().forEach(dropped -> tables.add(dropped.getName()));
    Map<String, Exception> failures = new LinkedHashMap<>();
    for (String table : tables) {
      try {
        runFor(table);
      } catch (NotLeaderException | OutcomeUnknownException termEnded) {
        throw termEnded;
      } catch (IOException | RuntimeException e) {
        failures.put(table, e);
      }
    }
    try {
      TempFolder.sweep(tempDir, store, clock.instant());
    } catch (IOException e) {
      failures.put("unfinished uploads", e);
    }
    if (!failures.isEmpty()) {
      throw new IOException(
          "Retention failed for " + Joiner.on("; ").withKeyValueSeparator(": ").join(failures),
          failures.values().iterator().next());
    }
  }

  /**
   * The name may also be that of a deleted table, which still has a trash. A table without a usable
   * config is left alone, since only the config says how long its files are kept.
   */
  @Override
  public synchronized void runFor(String name) throws IOException {
    finishDrops(name);
    if (catalog.state().identity().getOnForeignStore()) {
      // The trash may be all that is left of a lost catalog's rows.
      return;
    }
    Optional<TableSnapshot> table = catalog.state().findTable(name);
    if (table.isEmpty()) {
      emptyTrash(name, clock.instant().minus(settings.trashLife()), Set.of());
    } else if (table.get().hasUsableConfig()) {
      cleanUp(name, table.get().config().retention());
    }
  }

  private void cleanUp(String name, RetentionConfig periods) throws IOException {
    catalog.update(tx -> expire(tx, tx.table(name)));
    long abandonedMs = clock.millis() - periods.unfinished().toMillis();
    catalog.update(tx -> new OutsideReplacements(tx, name).abandonThrough(abandonedMs));
    long replacedBeforeMs = clock.millis() - periods.replaced().toMillis();
    Set<String> spent =
        new ReaderHolds(settings).spentInPlace(catalog.table(name), clock.instant());
    retireUnlessHeld(
        name,
        entry ->
            entry.getCause() != Cause.REPLACE
                || entry.getState() == State.REVERTED
                || entry.getTimestampMs() <= replacedBeforeMs);
    Duration life = settings.orphanLife();
    if (life != null) {
      sweep(name, clock.instant().minus(life).minus(TIME_TO_PUBLISH));
    }
    Instant trashedThrough = clock.instant().minus(settings.trashLifeOf(catalog.table(name)));
    new HistoryTrim(catalog, name).run(emptyTrash(name, trashedThrough, spent), trashedThrough);
    new IcebergCleanup(catalog, store).run(name, clock.instant().minus(settings.readerGrace()));
  }

  private void retireUnlessHeld(String name, Predicate<LineageEntry> isDue) throws IOException {
    ReaderHolds readers = new ReaderHolds(settings);
    Instant now = clock.instant();
    new Retirement(catalog, store)
        .retire(name, (table, entry) -> isDue.test(entry) && !readers.holds(table, entry, now));
  }

  /**
   * Deletes what has been in the trash since this time or longer, and what has spent its trash
   * period elsewhere. Returns the files that stay.
   */
  private Set<String> emptyTrash(String table, Instant through, Set<String> spent)
      throws IOException {
    List<ListedFile> files = store.listTrash(table);
    Predicate<ListedFile> stays =
        file -> file.since().isAfter(through) && !spent.contains(file.name());
    store.forEach(
        files.stream().filter(stays.negate()).toList(), file -> store.purge(table, file.name()));
    return files.stream().filter(stays).map(ListedFile::name).collect(toSet());
  }

  /** Moves what a user has just deleted or reverted to the trash, without waiting for a run. */
  public synchronized void retireDeleted(String table) {
    try {
      TableSnapshot before = catalog.table(table);
      retireUnlessHeld(
          table,
          entry ->
              entry.getCause() == Cause.DELETE
                  || (entry.getState() == State.REVERTED && !before.hiddenBy(entry).isEmpty()));
    } catch (IOException | RuntimeException e) {
      LOG.warn("The deleted segments of {} are left to the next retention run", table, e);
    }
  }

  /**
   * Deletes for good every file of a table that is not in use: its hidden segments, its orphans,
   * its whole trash, its Iceberg metadata, and unfinished uploads. No setting and no age spares
   * one. Returns how many segment files went.
   */
  public synchronized int erase(String table) throws IOException {
    finishDrops(table);
    List<String> stored = filesNotInCatalog(table).stream().map(ListedFile::name).toList();
    List<String> unfinished = store.unfinishedUploads(table);
    Orphans orphans = catalog.compute(tx -> beginErasure(tx, table, stored, unfinished));
    if (!orphans.areKnown()) {
      throw new IOException("A subtask that began before the upgrade has yet to end");
    }
    TempFolder.clearAbandoned(tempDir);
    store.abortUploads(table, orphans.among(unfinished));
    new Retirement(catalog, store).retire(table, TableSnapshot::wasPurgedAfter);
    new IcebergCleanup(catalog, store).erase(table);
    store.moveAllToTrash(table, orphans.among(stored));
    List<ListedFile> trashed = store.listTrash(table);
    store.forEach(trashed, file -> store.purge(table, file.name()));
    catalog.update(
        tx ->
            tx.table(table)
                .history()
                .retiredIds()
                .forEach(id -> new HistoryRemoval(tx, table).forgetRetiredInputs(id)));
    return trashed.size();
  }

  private static Orphans beginErasure(
      Transaction tx, String table, List<String> stored, List<String> unfinished) {
    Orphans orphans = Orphans.forErasure(tx.state(), table);
    if (orphans.areKnown()) {
      new OutsideReplacements(tx, table).abandonOutdated();
      new HeadWriter(tx, table).markPurged();
    }
    if (!orphans.among(stored).isEmpty() || !orphans.among(unfinished).isEmpty()) {
      new HeadWriter(tx, table).markSwept();
    }
    return orphans;
  }

  /** Moves the files of a table that the catalog has dropped to the trash. */
  public synchronized void retireDropped(TableSnapshot table) throws IOException {
    store.moveAllToTrash(
        table.name(), table.allSegments().stream().map(SegmentRecord::getFile).toList());
    finishDrop(table.name(), table.id());
  }

  private void finishDrops(String name) throws IOException {
    for (DroppedTable dropped : catalog.state().cluster().getDroppedTablesList()) {
      if (dropped.getName().equals(name)) {
        finishDrop(name, dropped.getId());
      }
    }
  }

  /**
   * The listing includes uploads that were never published. Listing by the table's id leaves out
   * the files of a newer table of the same name.
   */
  private void finishDrop(String name, String id) throws IOException {
    store.moveAllToTrash(name, store.list(name, id).stream().map(ListedFile::name).toList());
    new IcebergCleanup(catalog, store).deleteDropped(name, id);
    catalog.update(tx -> new DefinitionWriter(tx).forgetDroppedTable(id));
  }

  private List<ListedFile> filesNotInCatalog(String name) throws IOException {
    TableSnapshot table = catalog.table(name);
    return store.list(name, table.id()).stream()
        .filter(file -> table.segment(file.name()).isEmpty())
        .toList();
  }

  /** Age only makes a file due. {@link Orphans} decides whether it is safe to remove. */
  private void sweep(String name, Instant storedBefore) throws IOException {
    List<String> due =
        filesNotInCatalog(name).stream()
            .filter(file -> file.since().isBefore(storedBefore))
            .map(ListedFile::name)
            .toList();
    List<String> orphans =
        catalog.compute(
            tx -> {
              List<String> found = Orphans.forSweep(tx.state(), name).among(due);
              if (!found.isEmpty()) {
                new HeadWriter(tx, name).markSwept();
              }
              return found;
            });
    orphans.forEach(
        orphan -> LOG.info("Moving the orphaned file {} of {} to Deleted_Segments", orphan, name));
    store.moveAllToTrash(name, orphans);
  }

  private static void expire(Transaction tx, TableSnapshot table) {
    List<SegmentRecord> expired =
        table.liveSegments().stream()
            .filter(segment -> table.isPastRetention(segment, tx.now()))
            .toList();
    tx.swap(table.name(), SegmentSwap.expire(expired));
  }
}
