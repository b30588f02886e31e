package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.TaskRecord;
import dev.cuvee.proto.client.Quarantines;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps a task open while another task holds a segment that it needs. A placeholder subtask, which
 * never runs, waits for that segment.
 */
final class BlockedTasks {
  private BlockedTasks() {}

  /**
   * Adds a placeholder, unless an open subtask will cause a new plan anyway. Returns the reason if
   * no waiting can free the awaited segments.
   */
  static Optional<String> keepOpen(
      Transaction tx, TaskRecord task, TableSnapshot table, Set<String> awaited) {
    if (awaited.isEmpty() || Subtasks.anyOpen(tx.state(), task, table)) {
      return Optional.empty();
    }
    Optional<SegmentRecord> held =
        Subtasks.claimedFiles(tx.state(), table.id())
            .filter(awaited::contains)
            .findFirst()
            .flatMap(table::segment);
    if (held.isPresent()) {
      tx.putSubtask(
          Subtasks.nextOf(tx, task, table)
              .setAwaitedFile(held.get().getFile())
              .setNotBeforeMs(Long.MAX_VALUE)
              .setInfo("Another task holds segment " + held.get().getName())
              .build());
      return Optional.empty();
    }
    for (SegmentRecord segment : table.quarantined()) {
      if (awaited.contains(segment.getFile())) {
        return Optional.of(Quarantines.explain(table.name(), segment));
      }
    }
    boolean failedItself =
        tx.state()
            .findTask(task.getName())
            .filter(own -> !own.failedSubtasks().isEmpty())
            .isPresent();
    return failedItself
        ? Optional.empty()
        : Optional.of("Another task has just failed on some of its segments");
  }

  /** Whether the subtask is a placeholder whose segment has become free. */
  static boolean isReleased(CatalogState state, SubtaskRecord subtask) {
    return !subtask.getAwaitedFile().isEmpty()
        && Subtasks.claimedFiles(state, subtask.getTableId())
            .noneMatch(subtask.getAwaitedFile()::equals);
  }
}
