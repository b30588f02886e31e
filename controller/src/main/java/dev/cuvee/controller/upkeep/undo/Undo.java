package dev.cuvee.controller.upkeep.undo;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.History;
import dev.cuvee.controller.state.catalog.Reversal;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.state.catalog.UndoHolds;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.upkeep.undo.UndoReport.Outcome;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Takes a task back in one transaction. Retired inputs are first copied from the trash under new
 * file names, and are then published like any upload. So an undo needs no lock against retention,
 * and one that is cut short leaves only orphans.
 */
public record Undo(Catalog catalog, DeepStore store) {
  private static final int MAX_ROUNDS = 5;

  /**
   * Throws {@link dev.cuvee.controller.state.catalog.NotFoundException} if nothing knows the task.
   */
  public UndoReport run(UndoRequest request) throws IOException {

    InputFiles files = new InputFiles(store);
    try {
      for (int round = 0; round < MAX_ROUNDS; round++) {
        UndoPlan plan = checkedPlan(request, files);
        UndoReport expected = plan.report();
        if (expected.outcome() != Outcome.UNDONE) {
          return expected;
        }
        copy(plan, files);
        Optional<UndoReport> report = catalog.compute(tx -> commit(tx, request, files));
        if (report.isPresent()) {
          return report.get();
        }
      }
      throw new ConflictException("The table kept changing, so nothing was undone; try again");
    } finally {
      files.discardCopies();
    }
  }

  private UndoPlan checkedPlan(UndoRequest request, InputFiles files) throws IOException {
    while (true) {
      UndoPlan plan = new UndoPlan(catalog.state(), request, files);
      if (plan.report().refused()) {
        return plan;
      }
      boolean allThere = true;
      for (TablePlan table : plan.tables()) {
        allThere &= files.check(table);
      }
      if (allThere) {
        return plan;
      }
    }
  }

  private static void copy(UndoPlan plan, InputFiles files) throws IOException {
    try {
      for (TablePlan table : plan.tables()) {
        files.copy(table);
      }
    } catch (NoSuchFileException e) {
      throw new ConflictException(
          "Nothing was undone, as a file has just left the trash: " + e.getFile());
    }
  }

  /** Plans again within the transaction. Empty if that plan needs files that were not prepared. */
  private static Optional<UndoReport> commit(
      Transaction tx, UndoRequest request, InputFiles files) {
    UndoPlan plan = new UndoPlan(tx.state(), request, files);
    UndoReport report = plan.report();
    if (report.outcome() != Outcome.UNDONE) {
      return Optional.of(report);
    }
    List<Map<String, SegmentRecord>> copies = new ArrayList<>();
    for (TablePlan table : plan.tables()) {
      Optional<Map<String, SegmentRecord>> prepared = files.copiesFor(table);
      if (prepared.isEmpty()) {
        return Optional.empty();
      }

      copies.add(prepared.get());
    }
    for (int i = 0; i < copies.size(); i++) {
      takeBack(tx, plan.tables().get(i), copies.get(i));
      files.handOver(copies.get(i).keySet());
    }
    return Optional.of(report);
  }

  private static void takeBack(Transaction tx, TablePlan plan, Map<String, SegmentRecord> copies) {
    String table = plan.table().name();
    new Reversal(tx, table).takeBack(plan.entries(), copies);
    plan.entries().stream()
        .collect(groupingBy(History::taskOf, TreeMap::new, mapping(plan::returning, toList())))
        .forEach(new UndoHolds(tx, table)::put);
  }
}
