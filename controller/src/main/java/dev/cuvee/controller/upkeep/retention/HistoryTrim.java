package dev.cuvee.controller.upkeep.retention;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.History;
import dev.cuvee.controller.state.catalog.HistoryRemoval;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.UndoHolds;
import dev.cuvee.proto.LineageEntry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** Forgets the part of a table's history that neither an undo nor a live segment needs. */
record HistoryTrim(Catalog catalog, String name) {
  void run(Set<String> filesInTrash, Instant trashEmptiedThrough) {
    TableSnapshot table = catalog.table(name);
    // An entry that is still in the lineage may have files that have yet to reach the trash.
    List<String> withoutFiles =
        table.history().retiredIds().stream()
            .filter(id -> table.lineageEntry(id).isEmpty())
            .filter(
                id ->
                    table.history().pastReplacement(id).stream()
                        .flatMap(entry -> entry.getFromList().stream())
                        .noneMatch(input -> filesInTrash.contains(input.getFile())))
            .toList();
    inBatches(withoutFiles, HistoryRemoval::forgetRetiredInputs);
    inBatches(unneeded(catalog.table(name)), HistoryRemoval::forgetPastReplacement);
    catalog.update(tx -> new UndoHolds(tx, name).forgetThrough(trashEmptiedThrough.toEpochMilli()));
  }

  /**
   * The past replacements that led neither to a live segment nor to one that an undo can restore.
   */
  private static List<String> unneeded(TableSnapshot table) {
    History history = table.history();
    List<LineageEntry> needed = new ArrayList<>(table.lineage());
    for (LineageEntry entry : history.pastReplacements()) {
      if (history.retiredIds().contains(entry.getId())
          || entry.getToList().stream().anyMatch(output -> table.isLive(output.getFile()))) {
        needed.add(entry);
      }
    }
    Set<LineageEntry> ancestors =
        ImmutableSet.copyOf(History.withAncestors(needed, table.replacementsByOutputFile()));
    return history.pastReplacements().stream()
        .filter(entry -> !ancestors.contains(entry))
        .map(LineageEntry::getId)
        .toList();
  }

  private void inBatches(List<String> ids, BiConsumer<HistoryRemoval, String> removal) {
    for (List<String> batch : Lists.partition(ids, Retirement.RECORDS_PER_TRANSACTION)) {
      catalog.update(tx -> batch.forEach(id -> removal.accept(new HistoryRemoval(tx, name), id)));
    }
  }
}
