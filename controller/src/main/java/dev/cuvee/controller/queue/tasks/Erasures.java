package dev.cuvee.controller.queue.tasks;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.cuvee.controller.queue.tasks.TaskOrder.Trigger;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.tasktype.Commit;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import dev.cuvee.proto.TaskRecord;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOFunction;

/**
 * The last step of a task that asks for its table's replaced files to be erased. The step is a
 * subtask that the controller runs itself. It stays open until the files are gone, so the task does
 * not complete early and the next leader takes it up.
 */
public final class Erasures {
  /** {@link #run} is called four times a second, and each try lists the table's files. */
  private static final int RUNS_SKIPPED_AFTER_FAILURE = 20;

  private final Multiset<AttemptId> runsToSkip = HashMultiset.create();
  private final Catalog catalog;
  private final IOFunction<SubtaskRecord, Integer> eraser;

  /** The eraser deletes a step's files, and returns how many there were. */
  public Erasures(Catalog catalog, IOFunction<SubtaskRecord, Integer> eraser) {
    this.catalog = catalog;
    this.eraser = eraser;
  }

  /**
   * Adds the step once the table's other subtasks have ended without a failure. A timed run that
   * found no work erases nothing.
   */
  static void addIfDue(Transaction tx, TaskRecord task, TableSnapshot table) {
    if (Subtasks.anyOpen(tx.state(), task, table)) {
      return;
    }
    List<SubtaskRecord> ended =
        tx.state().findTask(task.getName()).stream()
            .flatMap(own -> own.subtasks().stream())
            .filter(subtask -> subtask.getTableId().equals(table.id()))
            .toList();
    if (ended.stream().anyMatch(subtask -> Transitions.isFailure(subtask.getState()))
        || (ended.isEmpty() && Trigger.CRON_TRIGGER.began(task))) {
      return;
    }
    tx.putSubtask(
        Subtasks.nextOf(tx, task, table)
            .setErases(true)
            .setNotBeforeMs(Long.MAX_VALUE)
            .setInfo("The replaced files are being erased")
            .build());
  }

  /** Does the steps that are open. One that fails is tried again later. For one thread. */
  public void run() {
    CatalogState state = catalog.state();
    state.openTasks().stream()
        .filter(task -> !state.isStopped(task.type()))
        .flatMap(task -> task.openSubtasks().stream())
        .filter(SubtaskRecord::getErases)
        .forEach(this::erase);
  }

  private void erase(SubtaskRecord step) {
    if (runsToSkip.remove(Subtasks.latestAttempt(step))
        || Subtasks.table(catalog.state(), step).isEmpty()) {
      return;
    }
    if (isLoadRunning(step)) {
      explain(step, "It waits for a running load, whose files may hold the rows too");
      return;
    }
    try {
      SubtaskRecord counted = step.toBuilder().putCounts("filesErased", eraser.apply(step)).build();
      ifStillOpen(step, tx -> Transitions.finish(tx, counted, State.COMPLETED, Commit.SUCCEEDED));
    } catch (IOException e) {
      runsToSkip.add(Subtasks.latestAttempt(step), RUNS_SKIPPED_AFTER_FAILURE);
      explain(step, "Erasing failed, and is tried again: " + e);
    }
  }

  /** A load has no input segments, so the purge has not waited for it. */
  private boolean isLoadRunning(SubtaskRecord step) {
    return catalog.state().openTasks().stream()
        .flatMap(task -> task.openSubtasks(step.getTableId()).stream())
        .anyMatch(
            open ->
                open.getState() == State.RUNNING
                    && open.getPart() == 0
                    && open.getInputsCount() == 0);
  }

  private void explain(SubtaskRecord step, String info) {
    if (!info.equals(step.getInfo())) {
      ifStillOpen(step, tx -> tx.putSubtask(step.toBuilder().setInfo(info).build()));
    }
  }

  /** Does nothing if the step has been cancelled or dropped meanwhile. */
  private void ifStillOpen(SubtaskRecord step, Consumer<Transaction> change) {
    catalog.update(
        tx -> {
          if (Subtasks.find(tx.state(), Subtasks.latestAttempt(step)).equals(Optional.of(step))) {
            change.accept(tx);
          }
        });
  }
}
