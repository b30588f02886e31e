package dev.cuvee.controller.upkeep.retention;

import com.google.common.collect.Lists;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.HistoryRemoval;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.state.catalog.UndoHolds;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRef;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiConsumer;

/** Forgets the part of a table's history that neither an undo nor a live segment needs. */
final class HistoryTrim {
  private final Catalog catalog;
  private final String name;

  HistoryTrim(Catalog catalog, String name) {
    this.catalog = catalog;
    this.name = name;
  }

  /** An entry leaves the lineage after its files have moved, so the listing tells of a past one. */
  void run(Set<String> filesInTrash, Instant trashedThrough) {
    TableSnapshot table = catalog.table(name);
    List<String> lost =
        table.history().retiredIds().stream()
            .filter(id -> table.lineageEntry(id).isEmpty())
            .filter(
                id ->
                    table.history().pastReplacement(id).stream()
                        .flatMap(entry -> entry.getFromList().stream())
                        .noneMatch(input -> filesInTrash.contains(input.getFile())))
            .toList();
    forEach(lost, (tx, id) -> new HistoryRemoval(tx, name).forgetRetiredInputs(id));
    forEach(
        unneeded(catalog.table(name)),
        (tx, id) -> new HistoryRemoval(tx, name).forgetPastReplacement(id));
    catalog.update(tx -> new UndoHolds(tx, name).forgetThrough(trashedThrough.toEpochMilli()));
  }

  /** The past rewrites from which nothing descends that is live, or that an undo can bring back. */
  private static List<String> unneeded(TableSnapshot table) {
    Map<String, LineageEntry> makers = new HashMap<>();
    Queue<LineageEntry> toVisit = new ArrayDeque<>();
    table.lineage().forEach(toVisit::add);
    for (LineageEntry entry : table.history().pastReplacements()) {
      entry.getToList().forEach(output -> makers.put(output.getFile(), entry));
      if (table.history().retiredIds().contains(entry.getId())
          || entry.getToList().stream().anyMatch(output -> table.isLive(output.getFile()))) {
        toVisit.add(entry);
      }
    }
    Set<String> needed = new HashSet<>();
    toVisit.forEach(entry -> needed.add(entry.getId()));
    while (!toVisit.isEmpty()) {
      for (SegmentRef input : toVisit.remove().getFromList()) {
        LineageEntry maker = makers.get(input.getFile());
        if (maker != null && needed.add(maker.getId())) {
          toVisit.add(maker);
        }
      }
    }
    return table.history().pastReplacements().stream()
        .map(LineageEntry::getId)
        .filter(id -> !needed.contains(id))
        .toList();
  }

  private void forEach(List<String> ids, BiConsumer<Transaction, String> change) {
    for (List<String> some : Lists.partition(ids, Retirement.RECORDS_PER_TRANSACTION)) {
      catalog.update(tx -> some.forEach(id -> change.accept(tx, id)));
    }
  }
}
