package dev.cuvee.controller.upkeep.undo;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.History;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.upkeep.undo.UndoReport.Kept;
import dev.cuvee.controller.upkeep.undo.UndoReport.Outcome;
import dev.cuvee.proto.LineageEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** What an undo would do in one state of the catalog. It does no I/O. */
final class UndoPlan {
  private static final int KEPT_TO_LIST = 100;
  private static final int TASKS_TO_NAME = 10;

  private final CatalogState state;
  private final UndoRequest request;
  private final List<String> laterTasks;
  private final List<TablePlan> tables = new ArrayList<>();
  private final List<Kept> kept = new ArrayList<>();

  UndoPlan(CatalogState state, UndoRequest request, InputFiles files) {
    this.state = state;
    this.request = request;
    laterTasks = laterTasks(state, request.task());
    Set<String> tasks = new HashSet<>(laterTasks);
    tasks.add(request.task());
    for (TableSnapshot table : state.tables()) {
      if (table.replacements().map(History::taskOf).anyMatch(tasks::contains)) {
        TablePlan plan = new TablePlan(table, tasks, files);
        kept.addAll(plan.kept());
        if (!plan.entries().isEmpty()) {
          tables.add(plan);
        }
      }
    }
  }

  /** The tables in which something can be taken back. */
  List<TablePlan> tables() {
    return tables;
  }

  /** The reply to the request. If it says {@code UNDONE}, the caller must carry the plan out. */
  UndoReport report() {
    String task = request.task();
    Optional<String> running =
        Stream.concat(Stream.of(task), laterTasks.stream())
            .filter(name -> state.findTask(name).filter(each -> !each.isFinished()).isPresent())
            .findFirst();
    if (running.isPresent()) {
      return report(
          Outcome.REFUSED,
          "%1$s is still running; wait for it, or cancel it with POST /tasks/task/%1$s/cancel"
              .formatted(running.get()));
    }
    if (tables.isEmpty() && kept.isEmpty()) {
      return nothingToUndo();
    }
    if (!kept.isEmpty() && (!request.partial() || !undoesSomeOfTheTask())) {
      return request.partial() && wasUndone()
          ? nothingToUndo()
          : report(Outcome.REFUSED, whyKept());
    }
    if (!laterTasks.isEmpty() && !request.cascade()) {
      return report(
          Outcome.REFUSED,
          "Later tasks have consumed the outputs of %s: %s%s. cascade=true (--cascade) undoes them too"
              .formatted(
                  task,
                  String.join(", ", Iterables.limit(laterTasks, TASKS_TO_NAME)),
                  laterTasks.size() > TASKS_TO_NAME
                      ? " and %d more".formatted(laterTasks.size() - TASKS_TO_NAME)
                      : ""));
    }
    String extent = kept.isEmpty() ? "" : " in part";
    return request.dryRun()
        ? report(Outcome.DRY_RUN, task + " can be undone" + extent + "; nothing was changed")
        : report(Outcome.UNDONE, task + " was undone" + extent);
  }

  private UndoReport report(Outcome outcome, String message) {
    return new UndoReport(
        request.task(),
        outcome,
        message,
        laterTasks,
        outcome == Outcome.ALREADY_UNDONE
            ? List.of()
            : tables.stream().map(TablePlan::change).toList(),
        kept.stream().limit(KEPT_TO_LIST).toList(),
        kept.size());
  }

  private UndoReport nothingToUndo() {
    String task = request.task();
    if (wasUndone()) {
      return report(Outcome.ALREADY_UNDONE, task + " was undone before");
    }
    if (state.findTask(task).isEmpty()) {
      throw new NotFoundException("Task '%s' not found.".formatted(task));
    }
    return report(Outcome.REFUSED, task + " has left no replaced segments to bring back");
  }

  private String whyKept() {
    Kept first = kept.get(0);
    return "%s cannot be undone. %s in table %s: %s%s"
        .formatted(
            request.task(),
            first.subtask(),
            first.table(),
            first.reason(),
            undoesSomeOfTheTask()
                ? ". partial=true (--partial) undoes all but %d of the subtasks"
                    .formatted(kept.size())
                : "");
  }

  private boolean undoesSomeOfTheTask() {
    return tables.stream()
        .flatMap(table -> table.entries().stream())
        .anyMatch(entry -> History.taskOf(entry).equals(request.task()));
  }

  private boolean wasUndone() {
    return state.tables().stream().anyMatch(t -> t.history().undo(request.task()).isPresent());
  }

  /** The tasks that consumed this one's outputs, those that consumed theirs, and so on. */
  private static List<String> laterTasks(CatalogState state, String task) {
    SetMultimap<String, String> consumers = HashMultimap.create();
    Map<String, LineageEntry> lastEntryByTask = new HashMap<>();
    for (TableSnapshot table : state.tables()) {
      Map<String, LineageEntry> makers = table.replacementsByOutputFile();
      for (LineageEntry entry :
          table.replacements().filter(e -> !e.getSubtask().isEmpty()).toList()) {
        String consumer = History.taskOf(entry);
        lastEntryByTask.merge(consumer, entry, BinaryOperator.maxBy(History.OLDEST_FIRST));
        entry.getFromList().stream()
            .flatMap(input -> Stream.ofNullable(makers.get(input.getFile())))
            .forEach(maker -> consumers.put(History.taskOf(maker), consumer));
      }
    }
    Comparator<String> newestFirst =
        Comparator.comparing(
            name -> requireNonNull(lastEntryByTask.get(name)), History.OLDEST_FIRST.reversed());
    return Streams.stream(Traverser.<String>forGraph(consumers::get).breadthFirst(task))
        .skip(1)
        .sorted(newestFirst.thenComparing(Comparator.naturalOrder()))
        .toList();
  }
}
