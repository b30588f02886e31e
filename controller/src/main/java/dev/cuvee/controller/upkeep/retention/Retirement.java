package dev.cuvee.controller.upkeep.retention;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.HistoryRemoval;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.LineageEntry.State;
import dev.cuvee.proto.SegmentRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Forgets the segments that lineage entries hide, then moves their files to the trash. */
record Retirement(Catalog catalog, DeepStore store) {
  private static final Logger LOG = LoggerFactory.getLogger(Retirement.class);
  static final int RECORDS_PER_TRANSACTION = 1_000;

  /** Takes a few entries at a time, since a transaction holds up every other writer. */
  void retire(String name, BiPredicate<TableSnapshot, LineageEntry> isDue) throws IOException {
    TableSnapshot table = catalog.table(name);
    BiPredicate<TableSnapshot, LineageEntry> isClosedAndDue =
        (current, entry) -> entry.getState() != State.IN_PROGRESS && isDue.test(current, entry);
    Iterator<LineageEntry> due =
        table.lineage().stream().filter(entry -> isClosedAndDue.test(table, entry)).iterator();
    int retired = 0;
    while (due.hasNext()) {
      List<String> ids = new ArrayList<>();
      for (int records = 0; due.hasNext() && records < RECORDS_PER_TRANSACTION; ) {
        LineageEntry entry = due.next();
        ids.add(entry.getId());
        records += 1 + TableSnapshot.hiddenRefs(entry).size();
      }
      retired += retire(name, ids, isClosedAndDue);
    }
    if (retired > 0) {
      LOG.info("Moved {} segments of {} to Deleted_Segments", retired, name);
    }
  }

  /**
   * Checks each entry again, as it may have been reverted or held since. Returns how many segments
   * went.
   */
  private int retire(String name, List<String> ids, BiPredicate<TableSnapshot, LineageEntry> isDue)
      throws IOException {
    TableSnapshot before = catalog.compute(tx -> forgetHidden(tx, tx.table(name), ids, isDue));
    TableSnapshot after = catalog.table(name);
    List<LineageEntry> finished = new ArrayList<>();
    int retired = 0;
    for (LineageEntry entry : entries(before, ids, isDue)) {
      moveForgottenFiles(after, entry);
      int hidden = before.hiddenBy(entry).size();
      retired += hidden;
      // As in Pinot, a merge's entry stays listed for one more run than its inputs.
      if (entry.getCause() != Cause.REPLACE || hidden == 0) {
        finished.add(entry);
      }
    }
    catalog.update(
        tx -> {
          for (LineageEntry entry : finished) {
            // An entry that was undone meanwhile now hides its outputs, so it must stay.
            if (tx.table(name).lineageEntry(entry.getId()).equals(Optional.of(entry))) {
              new HistoryRemoval(tx, name).forgetLineage(entry.getId());
            }
          }
        });
    return retired;
  }

  private static TableSnapshot forgetHidden(
      Transaction tx,
      TableSnapshot table,
      List<String> ids,
      BiPredicate<TableSnapshot, LineageEntry> isDue) {
    for (LineageEntry entry : entries(table, ids, isDue)) {
      new HistoryRemoval(tx, table.name()).retireHidden(entry);
    }
    return table;
  }

  private static List<LineageEntry> entries(
      TableSnapshot table, List<String> ids, BiPredicate<TableSnapshot, LineageEntry> isDue) {
    return ids.stream()
        .flatMap(id -> table.lineageEntry(id).stream())
        .filter(entry -> isDue.test(table, entry))
        .toList();
  }

  private void moveForgottenFiles(TableSnapshot table, LineageEntry entry) throws IOException {
    store.moveAllToTrash(
        table.name(),
        TableSnapshot.hiddenRefs(entry).stream()
            .map(SegmentRef::getFile)
            .filter(file -> table.segment(file).isEmpty())
            .toList());
  }
}
