package dev.cuvee.controller.rewrite;

import dev.cuvee.controller.catalog.Catalog;
import dev.cuvee.controller.catalog.CatalogState;
import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.catalog.TaskSnapshot;
import dev.cuvee.controller.catalog.Transaction;
import dev.cuvee.controller.retention.RetentionManager;
import dev.cuvee.controller.tasks.MinionTags;
import dev.cuvee.controller.tasks.TaskOrder.Trigger;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import dev.cuvee.proto.TaskRecord;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Does the last step of a purge that erases. The step is a subtask, which stays open until the
 * files are gone, so the task does not complete early and the next leader takes it up.
 */
public final class Eraser {
  private final Catalog catalog;
  private final RetentionManager retention;

  public Eraser(Catalog catalog, RetentionManager retention) {
    this.catalog = catalog;
    this.retention = retention;
  }

  /**
   * Adds the step once the table's other subtasks have ended well. An idle timer erases nothing.
   */
  static void orderIfDue(Transaction tx, TaskRecord task, TableSnapshot table) {
    Optional<TaskSnapshot> begun = tx.state().findTask(task.getName());
    if (begun.filter(own -> own.openTableIds().contains(table.id())).isPresent()) {
      return;
    }
    List<SubtaskRecord> all = begun.stream().flatMap(own -> own.subtasks().stream()).toList();
    boolean failed =
        begun.stream()
            .flatMap(own -> own.failedSubtasks().stream())
            .anyMatch(subtask -> subtask.getTableId().equals(table.id()));
    boolean idle = all.stream().noneMatch(subtask -> subtask.getTableId().equals(table.id()));
    if (failed || (idle && Trigger.CRON_TRIGGER.began(task))) {
      return;
    }
    if (begun.isEmpty()) {
      tx.putTask(task);
    }
    tx.putSubtask(
        SubtaskRecord.newBuilder()
            .setTask(task.getName())
            .setIndex(all.size())
            .setTaskCreatedMs(task.getCreatedMs())
            .setMinionTag(MinionTags.of(task, table))
            .setTable(table.name())
            .setTableId(table.id())
            .setConfigVersion(table.configVersion())
            .setErases(true)
            .setQueuedMs(tx.now().toEpochMilli())
            .setNotBeforeMs(Long.MAX_VALUE)
            .setInfo("The replaced files are being erased")
            .build());
  }

  /** Does the steps that are open. One that fails is tried again by the next call. */
  public void run() {
    CatalogState state = catalog.state();
    if (state.isStopped(PurgeGenerator.TASK_TYPE)) {
      return;
    }
    state.openTasks().stream()
        .filter(task -> task.type().equals(PurgeGenerator.TASK_TYPE))
        .flatMap(task -> task.openSubtasks().stream())
        .filter(SubtaskRecord::getErases)
        .forEach(this::erase);
  }

  private void erase(SubtaskRecord step) {
    if (catalog
        .state()
        .findTable(step.getTable())
        .filter(table -> table.id().equals(step.getTableId()))
        .isEmpty()) {
      return;
    }
    try {
      int files = retention.erase(step.getTable(), step.getQueuedMs());
      update(
          step,
          done ->
              done.setState(State.COMPLETED).setInfo("Succeeded").putCounts("filesErased", files));
    } catch (IOException e) {
      String info = "Erasing failed, and is tried again: " + e;
      if (!info.equals(step.getInfo())) {
        update(step, failing -> failing.setInfo(info));
      }
    }
  }

  /** Does nothing if the step has been cancelled or dropped meanwhile. */
  private void update(SubtaskRecord step, UnaryOperator<SubtaskRecord.Builder> change) {
    catalog.update(
        tx -> {
          Optional<SubtaskRecord> current =
              tx.state().findTask(step.getTask()).flatMap(task -> task.subtask(step.getIndex()));
          if (current.equals(Optional.of(step))) {
            SubtaskRecord.Builder changed = change.apply(step.toBuilder());
            if (changed.getState() == State.COMPLETED) {
              changed.setFinishMs(tx.now().toEpochMilli());
            }
            tx.putSubtask(changed.build());
          }
        });
  }
}
