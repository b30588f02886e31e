package dev.cuvee.iceberg.projection;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.IcebergWriter;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.StoreFolder;
import dev.cuvee.controller.upkeep.retention.ReaderHolds;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.IcebergState;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one table's Iceberg metadata, and brings it up to date when a reader asks for it. */
public final class Projection {
  /**
   * Bounds on the size of the metadata, and on the work of one load.
   *
   * @param snapshots how many are offered
   * @param separateCommits of the commits between two loads, how many get a snapshot of their own
   */
  public record Limits(int snapshots, int separateCommits) {
    public static final Limits DEFAULT = new Limits(10_000, 250);
  }

  private static final Logger LOG = LoggerFactory.getLogger(Projection.class);

  /** A load starts again when it ends a generation, and when retention gets in its way. */
  private static final int TRIES = 4;

  private final Catalog catalog;
  private final DeepStore store;
  private final ReaderHolds holds;
  private final InstantSource clock;
  private final Limits limits;
  private final String name;
  private final String tableId;
  private final StoreFolder folder;
  private final ManifestIndex index = new ManifestIndex();
  private final LostHelpers lostHelpers = new LostHelpers();
  private @Nullable Served latest;
  private long latestOfferedFrom;
  private Instant nextSweep = Instant.MIN;

  public Projection(
      Catalog catalog,
      DeepStore store,
      ReaderHolds holds,
      InstantSource clock,
      Limits limits,
      TableSnapshot table) {
    this.catalog = catalog;
    this.store = store;
    this.holds = holds;
    this.clock = clock;
    this.limits = limits;
    name = table.name();
    tableId = table.id();
    folder = store.icebergFolder(name, tableId);
  }

  /**
   * The metadata of a version that is at least the one at this call.
   *
   * @throws InvalidInputException if a reader would misread one of the table's files
   */
  public synchronized Served load() throws IOException {
    if (latest != null && isCurrent(latest, tableIn(catalog.state()))) {
      return latest;
    }
    for (int tries = 0; tries < TRIES; tries++) {
      TableSnapshot table = heldTable();
      try {
        Optional<Served> served = update(table, table.iceberg().orElseThrow());
        if (served.isPresent()) {
          latest = served.get();
          sweepIfDue(served.get(), table);
          return served.get();
        }
      } catch (BrokenLineException | org.apache.iceberg.exceptions.NotFoundException e) {
        LOG.warn("The Iceberg snapshots of {} begin anew: {}", name, e.getMessage());
        catalog.update(tx -> new IcebergWriter(tx, name).endGeneration());
      }
    }
    throw new IOException(
        "The Iceberg metadata of %s could not be brought up to date".formatted(name));
  }

  private boolean isCurrent(Served served, TableSnapshot table) {
    return table.quarantined().isEmpty()
        && table
            .iceberg()
            .filter(
                state ->
                    isHeld(state)
                        && state.getVersion() == table.version()
                        && state.getMetadataFile().equals(served.file()))
            .isPresent()
        && latestOfferedFrom >= table.retiredThroughVersion();
  }

  private boolean isHeld(IcebergState state) {
    return clock.millis() <= state.getReadUntilMs();
  }

  /** The table, once retention knows of the reader. */
  private TableSnapshot heldTable() {
    TableSnapshot table = tableIn(catalog.state());
    if (table.iceberg().filter(this::isHeld).isPresent()) {
      return table;
    }
    return catalog.compute(
        tx -> {
          new IcebergWriter(tx, tableIn(tx.state()).name())
              .extendReads(tx.now().plus(holds.lease()).toEpochMilli());
          return tx.table(name);
        });
  }

  private TableSnapshot tableIn(CatalogState state) {
    return state
        .findTable(name)
        .filter(table -> table.id().equals(tableId))
        .orElseThrow(() -> new NotFoundException("Table '%s' not found.".formatted(name)));
  }

  /** Empty if the catalog has moved on, so that it cannot take the update. */
  private Optional<Served> update(TableSnapshot table, IcebergState state)
      throws IOException, BrokenLineException {
    StoreIO io = new StoreIO(store, folder);
    Update update =
        new Update(
            table, clock.instant().minus(holds.history(table)), limits, io, index, lostHelpers);
    Served served;
    if (state.getMetadataFile().isEmpty()) {
      served = Served.write(update.begin(), clock.instant());
    } else {
      Served stored =
          latest != null && latest.file().equals(state.getMetadataFile())
              ? latest
              : Served.read(io, state.getMetadataFile());
      Draft draft = update.goOn(stored.parse(), state.getVersion());
      served = draft.isChanged() ? Served.write(draft, clock.instant()) : stored;
    }
    io.storeAll();
    boolean published =
        catalog.compute(
            tx ->
                tableIn(tx.state()).retiredThroughVersion() <= update.offeredFrom
                    && new IcebergWriter(tx, name).publish(state, served.file(), table.version()));
    if (!published) {
      io.discard();
      return Optional.empty();
    }
    latestOfferedFrom = update.offeredFrom;
    return Optional.of(served);
  }

  private void sweepIfDue(Served current, TableSnapshot table) {
    Instant now = clock.instant();
    if (now.isBefore(nextSweep)) {
      return;
    }
    nextSweep = now.plus(holds.lease());
    try {
      new MetadataSweep(store, folder, table.iceberg().orElseThrow().getGeneration())
          .run(current, now.minus(holds.grace()));
    } catch (IOException | RuntimeException e) {
      LOG.warn("Old Iceberg metadata of {} is left for later: {}", name, e.toString());
    }
  }
}
