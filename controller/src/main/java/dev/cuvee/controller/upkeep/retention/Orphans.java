package dev.cuvee.controller.upkeep.retention;

import dev.cuvee.controller.queue.tasks.Subtasks;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.HeadWriter;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.FileNames;
import dev.cuvee.proto.SubtaskRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the stored files that neither the catalog nor an open subtask needs. The caller lists the
 * files first. It may remove the orphans only after it has stored {@link HeadWriter#markSwept} in
 * the transaction that found them. That write fails on a deposed leader, and makes a running load
 * or undo store its files again.
 */
final class Orphans {
  private final TableSnapshot table;
  private final Set<String> staged = new HashSet<>();
  private final List<String> runningTags = new ArrayList<>();

  /** Spares the files of all open subtasks. */
  static Orphans forSweep(CatalogState state, String name) {
    TableSnapshot table = state.table(name);
    return new Orphans(table, state.openSubtasks(table).toList());
  }

  /**
   * Does not spare the files of a subtask that has lost an input. They may hold purged rows, and
   * the subtask can never commit, since the purge blocks an undo of that input.
   */
  static Orphans forErasure(CatalogState state, String name) {
    TableSnapshot table = state.table(name);
    return new Orphans(
        table,
        state
            .openSubtasks(table)
            .filter(
                open ->
                    Subtasks.inputs(state, open).stream()
                        .allMatch(input -> table.isLive(input.getFile())))
            .toList());
  }

  private Orphans(TableSnapshot table, List<SubtaskRecord> spared) {
    this.table = table;
    table.targets().forEach(target -> staged.add(target.getSegment().getFile()));
    for (SubtaskRecord subtask : spared) {
      subtask.getStagedOutputsList().forEach(output -> staged.add(output.getFile()));
      if (subtask.getState() == SubtaskRecord.State.RUNNING) {
        runningTags.add(subtask.getFileTag());
      }
    }
  }

  /** False while an attempt runs that an earlier release granted. Its files have no tag. */
  boolean areKnown() {
    return !runningTags.contains("");
  }

  List<String> among(List<String> files) {
    return areKnown() ? files.stream().filter(this::isOrphan).toList() : List.of();
  }

  private boolean isOrphan(String file) {
    return table.segment(file).isEmpty()
        && !staged.contains(file)
        && runningTags.stream().noneMatch(tag -> FileNames.hasTag(file, tag));
  }
}
