package dev.cuvee.controller.state.backup;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.state.deepstore.RecoveryArea;
import dev.cuvee.proto.CatalogIdentity;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Tells whether the deep store holds files that the catalog knows nothing of. */
public final class StoreOwnership {
  private StoreOwnership() {}

  /** What to tell the operator, while the store is another catalog's. */
  public static Optional<String> warning(CatalogState state) {
    return state.identity().getOnForeignStore()
        ? Optional.of(
            "The deep store holds files of another catalog, so nothing in it is deleted. If ZooKeeper's data was lost, run 'cuvee restore'. To go on without those files, run 'cuvee adopt'.")
        : Optional.empty();
  }

  /** Lets retention work in the store again. */
  public static void adopt(Transaction tx) {
    tx.putIdentity(tx.state().identity().toBuilder().setOnForeignStore(false).build());
  }

  /**
   * Gives a new catalog its identity. A catalog that is behind its own journal gets a new one too.
   * That happens when ZooKeeper is put back to an earlier state, and the journal's later changes
   * must not be overwritten.
   */
  static void settle(Catalog catalog, RecoveryArea area, List<BackupFile> files)
      throws IOException {
    CatalogState state = catalog.state();
    CatalogIdentity known = state.identity();
    boolean isBehind =
        files.stream()
            .anyMatch(
                file ->
                    file.catalogId().equals(known.getId()) && file.last() > known.getSequence());
    if (!known.getId().isEmpty() && !isBehind) {
      return;
    }
    // A catalog with tables and no identity comes from a release that kept no backups.
    boolean isForeign =
        isBehind || !files.isEmpty() || (state.tables().isEmpty() && area.holdsSegments());
    int generation = files.stream().mapToInt(BackupFile::generation).max().orElse(0) + 1;
    catalog.update(
        tx ->
            tx.putIdentity(
                CatalogIdentity.newBuilder()
                    .setId(tx.newId())
                    .setGeneration(generation)
                    .setOnForeignStore(isForeign)
                    .addAllRestoredFrom(known.getRestoredFromList())
                    .build()));
  }
}
