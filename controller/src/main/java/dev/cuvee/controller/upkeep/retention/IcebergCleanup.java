package dev.cuvee.controller.upkeep.retention;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.IcebergWriter;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import dev.cuvee.controller.state.deepstore.StoreFolder;
import dev.cuvee.proto.IcebergState;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Deletes the Iceberg metadata of generations that have ended. It needs no knowledge of Iceberg.
 */
record IcebergCleanup(Catalog catalog, DeepStore store) {
  /** Ends a generation that fell behind retention, and deletes those that ended by this time. */
  void run(String name, Instant endedThrough) throws IOException {
    catalog.update(
        tx -> {
          TableSnapshot table = tx.table(name);
          if (table
              .iceberg()
              .filter(
                  state ->
                      !state.getMetadataFile().isEmpty()
                          && state.getVersion() < table.retiredThroughVersion())
              .isPresent()) {
            new IcebergWriter(tx, name).endGeneration();
          }
        });
    if (catalog.table(name).iceberg().isPresent()) {
      deleteEnded(name, endedThrough.toEpochMilli());
    }
  }

  /** Deletes all of a table's metadata, since manifests hold the bounds of erased rows. */
  void erase(String name) throws IOException {
    catalog.update(tx -> new IcebergWriter(tx, name).endGeneration());
    deleteEnded(name, Long.MAX_VALUE);
  }

  void deleteDropped(String name, String tableId) throws IOException {
    StoreFolder folder = store.icebergFolder(name, tableId);
    store.forEach(folder.list(), file -> folder.delete(file.name()));
  }

  /** Lists first. A generation never returns, so a listed file of another one stays unused. */
  private void deleteEnded(String name, long endedThroughMs) throws IOException {
    StoreFolder folder = store.icebergFolder(name, catalog.table(name).id());
    List<ListedFile> files = folder.list();
    List<ListedFile> ended =
        catalog.compute(
            tx -> {
              Optional<IcebergState> state = tx.table(name).iceberg();
              List<ListedFile> found =
                  files.stream()
                      .filter(
                          file ->
                              state.stream()
                                  .allMatch(
                                      current ->
                                          current.getGenerationSinceMs() <= endedThroughMs
                                              && !file.name().startsWith(current.getGeneration())))
                      .toList();
              if (!found.isEmpty()) {
                new IcebergWriter(tx, name).fence();
              }
              return found;
            });
    store.forEach(ended, file -> folder.delete(file.name()));
  }
}
