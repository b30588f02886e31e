package dev.cuvee.controller.upkeep.undo;

import java.util.List;

/**
 * What an undo did, would do, or why it does nothing.
 *
 * @param laterTasks those that consumed its outputs, directly or not, newest first
 * @param kept some of the subtasks that cannot be undone
 * @param keptCount how many there are in all
 */
public record UndoReport(
    String task,
    Outcome outcome,
    String message,
    List<String> laterTasks,
    List<TableChange> tables,
    List<Kept> kept,
    int keptCount) {

  /** Only {@code UNDONE} has changed anything. */
  public enum Outcome {
    UNDONE,
    DRY_RUN,
    ALREADY_UNDONE,
    REFUSED
  }

  /** What leaves a table, and what returns to it. */
  public record TableChange(String table, int subtasks, Size removed, Size restored) {}

  /** The totals of some segments. */
  public record Size(int segments, long rows, long bytes) {}

  /** A subtask whose outputs stay. */
  public record Kept(String table, String subtask, String reason) {}

  public boolean refused() {
    return outcome == Outcome.REFUSED;
  }
}
