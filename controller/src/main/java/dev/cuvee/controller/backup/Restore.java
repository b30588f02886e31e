package dev.cuvee.controller.backup;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import dev.cuvee.controller.catalog.Catalog;
import dev.cuvee.controller.catalog.CatalogBackup;
import dev.cuvee.controller.catalog.ConflictException;
import dev.cuvee.controller.catalog.Forgetting;
import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.store.DeepStore;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.TargetRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** One restore of a backup. It changes nothing unless every file with rows to show is there. */
final class Restore {
  /**
   * What was restored.
   *
   * @param unnamedFiles the tables' files that the backup does not know, such as later ones
   */
  record Report(int tables, long segments, long rows, long unnamedFiles) {}

  private static final int FILES_TO_NAME = 5;

  private final CatalogBackup backup;
  private final Collection<TableSnapshot> tables;
  private final DeepStore store;
  private final ListMultimap<String, String> presentByTable = ArrayListMultimap.create();
  private final ListMultimap<String, SegmentRecord> cleanedUpByTable = ArrayListMultimap.create();
  private final List<String> missing = new ArrayList<>();

  Restore(CatalogBackup backup, DeepStore store) {
    this.backup = backup;
    this.store = store;
    tables = backup.state().tables();
  }

  Report into(Catalog catalog) throws IOException {
    CatalogBackup.checkEmpty(catalog.state());
    for (TableSnapshot table : tables) {
      findFiles(table);
    }
    if (!missing.isEmpty()) {
      throw new ConflictException(
          "Nothing was restored: %d of the backup's files are not in the deep store, or have another size: %s"
              .formatted(
                  missing.size(), String.join(", ", Iterables.limit(missing, FILES_TO_NAME))));
    }
    // Retention may have retired a file since the backup, and would go on to delete it.
    store.inBulk(
        List.copyOf(presentByTable.entries()),
        file -> {
          store.restoreFromTrash(file.getKey(), file.getValue());
          return file;
        });
    Report report = report();
    catalog.update(
        tx -> {
          backup.restoreInto(tx);
          cleanedUpByTable
              .asMap()
              .forEach((table, gone) -> new Forgetting(tx, table).forgetSegments(gone));
        });
    return report;
  }

  private void findFiles(TableSnapshot table) throws IOException {
    List<SegmentRecord> segments =
        Lists.newArrayList(Iterables.concat(table.allSegments(), awaitedUploads(table)));
    List<Boolean> stored =
        store.inBulk(
            segments, segment -> store.has(table.name(), segment.getFile(), segment.getBytes()));
    for (int i = 0; i < segments.size(); i++) {
      SegmentRecord segment = segments.get(i);
      String file = segment.getFile();
      if (stored.get(i)) {
        presentByTable.put(table.name(), file);
      } else if (table.segment(file).isPresent() && !table.isLive(file)) {
        cleanedUpByTable.put(table.name(), segment);
      } else {
        missing.add(table.name() + "/" + file);
      }
    }
  }

  /** These become live if their outside replacement ends. */
  private static List<SegmentRecord> awaitedUploads(TableSnapshot table) {
    return table.targets().stream()
        .filter(TargetRecord::hasSegment)
        .filter(
            target ->
                table
                    .lineageEntry(target.getLineageId())
                    .filter(entry -> entry.getState() == LineageEntry.State.IN_PROGRESS)
                    .isPresent())
        .map(TargetRecord::getSegment)
        .toList();
  }

  private Report report() throws IOException {
    long unnamed = 0;
    for (TableSnapshot table : tables) {
      Set<String> named = Set.copyOf(presentByTable.get(table.name()));
      unnamed +=
          store.list(table.name(), table.id()).stream()
              .filter(file -> !named.contains(file.name()))
              .count();
    }
    var rows =
        tables.stream()
            .flatMap(table -> table.liveSegments().stream())
            .mapToLong(SegmentRecord::getRows)
            .summaryStatistics();
    return new Report(tables.size(), rows.getCount(), rows.getSum(), unnamed);
  }
}
