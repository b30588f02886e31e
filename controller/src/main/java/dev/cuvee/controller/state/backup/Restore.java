package dev.cuvee.controller.state.backup;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogBackup;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.HeadWriter;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.proto.CatalogIdentity;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.TreeSet;

/** Brings tables back from a backup and the deep store, in one transaction. */
public record Restore(Catalog catalog, DeepStore store) {
  /**
   * What was restored.
   *
   * @param unnamedFiles how many files the backup does not know, which were set aside
   * @param missingFiles how many live segments were left out, since their files are gone
   * @param notes what could not be settled, and what to do about it
   */
  public record Report(
      int tables,
      long segments,
      long rows,
      long unnamedFiles,
      long missingFiles,
      List<String> notes) {}

  private static final int FILES_TO_NAME = 5;

  /** Restores the last state of a lost catalog. No {@code tables} stands for all of them. */
  public synchronized Report fromStore(Set<String> tables) throws IOException {
    checkNoConflict(catalog.state(), tables);
    NewestBackup newest = NewestBackup.find(store.recovery(), catalog.state().identity(), tables);
    return restore(newest.backup(), tables, newest.problems());
  }

  /** Restores the moment at which the backup was taken. */
  public synchronized Report fromFile(CatalogBackup backup, Set<String> tables) throws IOException {
    checkNoConflict(catalog.state(), tables);
    return restore(backup, tables, List.of());
  }

  private Report restore(CatalogBackup backup, Set<String> names, List<String> problems)
      throws IOException {
    CatalogState saved = backup.state();
    List<RestoredFiles> tables = new ArrayList<>();
    for (TableSnapshot table :
        names.isEmpty() ? saved.tables() : names.stream().map(saved::table).toList()) {
      tables.add(RestoredFiles.find(table, store));
    }
    checkStoreHasAny(tables);
    // This write changes nothing, but fails on a deposed leader. Its listing may include a
    // successor's files, which it must not move.
    catalog.update(
        tx -> {
          checkNoConflict(tx.state(), names);
          tx.putIdentity(tx.state().identity());
        });
    for (RestoredFiles table : tables) {
      table.arrange(store);
    }
    boolean isWhole = tables.stream().allMatch(table -> table.missing().isEmpty());
    CatalogState restored =
        catalog.compute(
            tx -> {
              checkNoConflict(tx.state(), names);
              backup.restoreInto(tx, names);
              for (RestoredFiles table : tables) {
                table.forgetAbsent(tx);
                new HeadWriter(tx, table.table().name()).markRestored();
              }
              takeOver(tx, saved, isWhole);
              return tx.state();
            });
    return report(tables, restored, problems);
  }

  private static void checkNoConflict(CatalogState target, Set<String> tables) {
    for (String name : target.schemaNames()) {
      if (tables.isEmpty()) {
        throw new ConflictException(
            "A whole backup is restored only into an empty cluster, and this one has the table or schema %s. Name the tables to restore instead"
                .formatted(name));
      } else if (tables.contains(name)) {
        throw new ConflictException(
            "The cluster has a table or schema named %s already".formatted(name));
      }
    }
    // Retention could move the very files that the restore has brought back.
    if (target.cluster().getDroppedTablesCount() > 0) {
      throw new ConflictException(
          "The files of the deleted table %s are not all in the trash yet; run RetentionManager first"
              .formatted(target.cluster().getDroppedTables(0).getName()));
    }
  }

  private static void checkStoreHasAny(List<RestoredFiles> tables) {
    if (tables.stream().anyMatch(table -> !table.missing().isEmpty())
        && tables.stream()
            .allMatch(table -> table.present().isEmpty() && table.unnamed().isEmpty())) {
      throw new ConflictException(
          "Nothing was restored: the deep store has none of the backup's files. Check controller.data.dir");
    }
  }

  /**
   * This catalog takes the store over once it has every table of the lost one, with no file
   * missing.
   */
  private static void takeOver(Transaction tx, CatalogState saved, boolean isWhole) {
    Set<String> ids = tx.state().tables().stream().map(TableSnapshot::id).collect(toSet());
    CatalogIdentity.Builder identity = tx.state().identity().toBuilder();
    Set<String> ancestors = new TreeSet<>(identity.getRestoredFromList());
    ancestors.addAll(saved.identity().getRestoredFromList());
    ancestors.add(saved.identity().getId());
    ancestors.remove(identity.getId());
    if (isWhole
        && !saved.identity().getOnForeignStore()
        && saved.tables().stream().allMatch(table -> ids.contains(table.id()))) {
      identity.setOnForeignStore(false);
    }
    tx.putIdentity(identity.clearRestoredFrom().addAllRestoredFrom(ancestors).build());
  }

  private static Report report(
      List<RestoredFiles> tables, CatalogState restored, List<String> problems) {
    List<String> notes = new ArrayList<>(problems);
    for (RestoredFiles files : tables) {
      String table = files.table().name();
      if (!files.missing().isEmpty()) {
        notes.add(
            "Table %s lacks %d rows, since %d of its files are gone or have another size: %s"
                .formatted(
                    table,
                    files.missing().stream().mapToLong(SegmentRecord::getRows).sum(),
                    files.missing().size(),
                    files.missing().stream()
                        .limit(FILES_TO_NAME)
                        .map(SegmentRecord::getFile)
                        .collect(joining(", "))));
      }
      if (!files.unnamed().isEmpty()) {
        notes.add(
            "Files of table %1$s that the backup does not name: %2$d. They stay in Unsettled.Segments/%1$s in the deep store until you delete them"
                .formatted(table, files.unnamed().size()));
      }
    }
    StoreOwnership.warning(restored).ifPresent(notes::add);
    LongSummaryStatistics rows =
        tables.stream()
            .flatMap(files -> restored.table(files.table().name()).liveSegments().stream())
            .mapToLong(SegmentRecord::getRows)
            .summaryStatistics();
    return new Report(
        tables.size(),
        rows.getCount(),
        rows.getSum(),
        tables.stream().mapToLong(files -> files.unnamed().size()).sum(),
        tables.stream().mapToLong(files -> files.missing().size()).sum(),
        notes);
  }
}
