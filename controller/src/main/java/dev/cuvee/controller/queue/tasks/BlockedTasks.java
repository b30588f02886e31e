package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.TaskRecord;
import dev.cuvee.proto.client.Quarantines;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Keeps a task open while another holds a segment that it needs, by a subtask that never runs. */
final class BlockedTasks {
  private BlockedTasks() {}

  /**
   * Adds such a subtask, unless an open one will ask for a new plan anyway. Returns the reason if
   * no waiting can free the segments.
   */
  static Optional<String> begin(
      Transaction tx, TaskRecord task, TableSnapshot table, Set<String> files) {
    Optional<TaskSnapshot> begun = tx.state().findTask(task.getName());
    if (files.isEmpty()
        || begun.filter(own -> own.openTableIds().contains(table.id())).isPresent()) {
      return Optional.empty();
    }
    Optional<SegmentRef> held =
        heldSegments(tx.state(), table.id())
            .filter(input -> files.contains(input.getFile()))
            .findFirst();
    if (held.isEmpty()) {
      for (SegmentRecord segment : table.quarantined()) {
        if (files.contains(segment.getFile())) {
          return Optional.of(Quarantines.explain(table.name(), segment));
        }
      }
      return begun.filter(own -> !own.failedSubtasks().isEmpty()).isPresent()
          ? Optional.empty()
          : Optional.of("Another task has just failed on some of its segments");
    }
    if (begun.isEmpty()) {
      tx.putTask(task);
    }
    tx.putSubtask(
        SubtaskRecord.newBuilder()
            .setTask(task.getName())
            .setIndex(tx.state().task(task.getName()).subtasks().size())
            .setTaskCreatedMs(task.getCreatedMs())
            .setMinionTag(MinionTags.of(task, table))
            .setTable(table.name())
            .setTableId(table.id())
            .setConfigVersion(table.configVersion())
            .setAwaitedFile(held.get().getFile())
            .setNotBeforeMs(Long.MAX_VALUE)
            .setInfo("Another task holds segment " + held.get().getName())
            .build());
    return Optional.empty();
  }

  static boolean isOver(CatalogState state, SubtaskRecord subtask) {
    return !subtask.getAwaitedFile().isEmpty()
        && heldSegments(state, subtask.getTableId())
            .noneMatch(input -> input.getFile().equals(subtask.getAwaitedFile()));
  }

  private static Stream<SegmentRef> heldSegments(CatalogState state, String tableId) {
    return state.openTasks().stream()
        .flatMap(task -> task.openSubtasks(tableId).stream())
        .flatMap(subtask -> subtask.getInputsList().stream());
  }
}
