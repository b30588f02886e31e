package dev.cuvee.controller.upkeep.undo;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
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

/** What an undo comes to in one state of the catalog. It does no I/O. */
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
        if (!plan.steps().isEmpty()) {
          tables.add(plan);
        }
      }
    }
  }

  /** Those in which something can be taken back. */
  List<TablePlan> tables() {
    return tables;
  }

  /** The answer, supposing that the plan is carried out if it says {@code UNDONE}. */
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
      return withoutWork();
    }
    if (!kept.isEmpty() && (!request.partial() || !undoesSomeOfTheTask())) {
      return request.partial() && wasUndone() ? withoutWork() : report(Outcome.REFUSED, whyKept());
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

  private UndoReport withoutWork() {
    String task = request.task();
    if (wasUndone()) {
      return report(Outcome.ALREADY_UNDONE, task + " was undone before");
    }
    if (state.findTask(task).isEmpty()) {
      throw new NotFoundException("Task '%s' not found.".formatted(task));
    }
    return report(Outcome.REFUSED, task + " has left no rewritten segments to take back");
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
        .flatMap(table -> table.steps().stream())
        .anyMatch(step -> History.taskOf(step).equals(request.task()));
  }

  private boolean wasUndone() {
    return state.tables().stream().anyMatch(t -> t.history().undo(request.task()).isPresent());
  }

  /** Tasks are undone whole, so one that consumed from a later task is a later task too. */
  private static List<String> laterTasks(CatalogState state, String task) {
    Map<String, Set<String>> consumersByTask = new HashMap<>();
    Map<String, LineageEntry> lastStepByTask = new HashMap<>();
    for (TableSnapshot table : state.tables()) {
      List<LineageEntry> steps =
          table.replacements().filter(e -> !e.getSubtask().isEmpty()).toList();
      Map<String, String> makers = new HashMap<>();
      steps.forEach(
          step -> step.getToList().forEach(out -> makers.put(out.getFile(), History.taskOf(step))));
      for (LineageEntry step : steps) {
        String consumer = History.taskOf(step);
        lastStepByTask.merge(consumer, step, BinaryOperator.maxBy(History.OLDEST_FIRST));
        step.getFromList().stream()
            .flatMap(input -> Stream.ofNullable(makers.get(input.getFile())))
            .forEach(
                maker ->
                    consumersByTask
                        .computeIfAbsent(maker, unused -> new HashSet<>())
                        .add(consumer));
      }
    }
    List<String> found = new ArrayList<>(List.of(task));
    Set<String> seen = new HashSet<>(found);
    for (int next = 0; next < found.size(); next++) {
      consumersByTask.getOrDefault(found.get(next), Set.of()).stream()
          .filter(seen::add)
          .forEach(found::add);
    }
    return found.stream()
        .skip(1)
        .sorted(
            Comparator.comparing(
                    (String name) -> requireNonNull(lastStepByTask.get(name)),
                    History.OLDEST_FIRST.reversed())
                .thenComparing(Comparator.naturalOrder()))
        .toList();
  }
}
