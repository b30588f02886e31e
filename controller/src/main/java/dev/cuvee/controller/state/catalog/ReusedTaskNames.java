package dev.cuvee.controller.state.catalog;

import static dev.cuvee.controller.state.catalog.StoredRecords.recordOf;

import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.UndoRecord;
import java.util.Optional;

/**
 * A table's history outlives a task's record, so a new task may get a name that is still in use
 * there.
 */
final class ReusedTaskNames {
  private ReusedTaskNames() {}

  /**
   * Renames the earlier task of this name to {@code NAME@MILLIS}, which no new task can be called.
   */
  static void rename(Transaction tx, String task) {
    String earlier = task + "@" + tx.now().toEpochMilli();
    for (TableSnapshot table : tx.state().tables()) {
      for (LineageEntry entry : table.replacements().filter(e -> isOf(task, e)).toList()) {
        String subtask = earlier + entry.getSubtask().substring(task.length());
        tx.updateReplacement(table.name(), entry.toBuilder().setSubtask(subtask));
      }
      Optional<UndoRecord> undo = table.history().undo(task);
      if (undo.isPresent()) {
        tx.remove(recordOf(table).setUndo(undo.get()));
        tx.put(recordOf(table).setUndo(undo.get().toBuilder().setTask(earlier)));
      }
    }
  }

  private static boolean isOf(String task, LineageEntry entry) {
    return entry.getSubtask().startsWith(task) && History.taskOf(entry).equals(task);
  }
}
