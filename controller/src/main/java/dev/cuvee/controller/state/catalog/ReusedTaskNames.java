package dev.cuvee.controller.state.catalog;

import static dev.cuvee.controller.state.catalog.StoredRecords.recordOf;

import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.UndoRecord;
import java.util.Optional;

/** History outlives a task's record, so a later task may be given a name that it still knows. */
final class ReusedTaskNames {
  private ReusedTaskNames() {}

  /** Gives the earlier task of this name another, which no new task can have. */
  static void rename(Transaction tx, String task) {
    String earlier = task + "@" + tx.now().toEpochMilli();
    for (TableSnapshot table : tx.state().tables()) {
      for (LineageEntry step : table.replacements().filter(e -> isOf(task, e)).toList()) {
        String subtask = earlier + step.getSubtask().substring(task.length());
        tx.updateRewrite(table.name(), step.toBuilder().setSubtask(subtask));
      }
      Optional<UndoRecord> undo = table.history().undo(task);
      if (undo.isPresent()) {
        tx.remove(recordOf(table).setUndo(undo.get()));
        tx.put(recordOf(table).setUndo(undo.get().toBuilder().setTask(earlier)));
      }
    }
  }

  private static boolean isOf(String task, LineageEntry step) {
    return step.getSubtask().startsWith(task) && History.taskOf(step).equals(task);
  }
}
