package dev.cuvee.controller.state.backup;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import dev.cuvee.controller.state.catalog.CatalogBackup;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.deepstore.RecoveryArea;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.CatalogIdentity;
import dev.cuvee.proto.JournalEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The last state of a lost catalog, from its newest backup and the journal since.
 *
 * @param problems the files that could not be read, and what that costs
 */
record NewestBackup(CatalogBackup backup, List<String> problems) {

  /**
   * Finds the latest catalog, other than {@code own}, that has all of these tables. One that began
   * on another's store, and has no tables or was never changed, is passed over.
   */
  static NewestBackup find(RecoveryArea area, CatalogIdentity own, Set<String> tables)
      throws IOException {
    Map<String, List<BackupFile>> newestFirst = new LinkedHashMap<>();
    for (BackupFile file : Lists.reverse(BackupFile.listIn(area))) {
      if (!file.catalogId().equals(own.getId()) && !file.isDraft()) {
        newestFirst.computeIfAbsent(file.catalogId(), id -> new ArrayList<>()).add(file);
      }
    }
    for (List<BackupFile> files : newestFirst.values()) {
      NewestBackup newest = read(area, Lists.reverse(files));
      CatalogState state = newest.backup().state();
      boolean isUnused =
          state.identity().getOnForeignStore()
              && (state.tables().isEmpty() || state.identity().getSequence() == 1);
      if (!isUnused && tables.stream().allMatch(table -> state.findTable(table).isPresent())) {
        return newest;
      }
    }
    throw new ConflictException(
        "The deep store has no backup of an earlier catalog%s. Check controller.data.dir, or give a file that 'cuvee backup' wrote"
            .formatted(tables.isEmpty() ? "" : " with the table " + String.join(" and ", tables)));
  }

  private static NewestBackup read(RecoveryArea area, List<BackupFile> files) throws IOException {
    List<String> problems = new ArrayList<>();
    for (BackupFile file : Lists.reverse(files)) {
      if (file.isBackup()) {
        try {
          CatalogBackup backup = CatalogBackup.read(area.read(file.name()).newInput());
          return new NewestBackup(
              backup.rolledForward(changesAfter(file.last(), area, files, problems)), problems);
        } catch (InvalidInputException e) {
          problems.add("%s was passed over: %s".formatted(file.name(), e.getMessage()));
        }
      }
    }
    throw new ConflictException(
        "No backup of the last catalog in the deep store can be read. "
            + String.join("; ", problems));
  }

  private static List<JournalEntry> changesAfter(
      long sequence, RecoveryArea area, List<BackupFile> files, List<String> problems)
      throws IOException {
    List<JournalEntry> changes = new ArrayList<>();
    long reached = sequence;
    for (BackupFile file : files) {
      if (file.continues(reached)) {
        ByteString content = area.read(file.name());
        try {
          for (JournalEntry entry : Journal.read(content)) {
            if (entry.getSequence() > reached) {
              changes.add(entry);
            }
          }
          reached = file.last();
        } catch (IOException e) {
          problems.add("%s is damaged: %s".formatted(file.name(), e.getMessage()));
        }
      }
    }
    long last = files.get(files.size() - 1).last();
    if (reached < last) {
      problems.add(
          "The last %d changes to the catalog are lost. Repeat recent deletions and purges, and load recent files again"
              .formatted(last - reached));
    }
    return changes;
  }
}
