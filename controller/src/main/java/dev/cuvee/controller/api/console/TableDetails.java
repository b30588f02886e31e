package dev.cuvee.controller.api.console;

import dev.cuvee.controller.api.console.TableSummaries.Summary;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.UndoRecord;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that a table's timeline shows besides its segments.
 *
 * @param ladder the configured levels, in the order that rows pass through them
 * @param running the times that minions are working on
 */
record TableDetails(
    Summary summary, long nowMs, List<Rung> ladder, List<Span> running, List<Hold> holds) {
  private static final int MOST_SPANS = 200;

  /**
   * One merge level.
   *
   * @param dueBeforeMs the start of the first bucket that the buffer still holds back
   * @param watermarkMs null before the first schedule call
   */
  record Rung(
      String level,
      MergeType mergeType,
      long bucketMs,
      @Nullable Long roundingMs,
      long bufferMs,
      long dueBeforeMs,
      @Nullable Long watermarkMs) {}

  /** An undone task, with the first spans of time that it keeps from merging. */
  record Hold(String task, List<Span> spans) {}

  static TableDetails of(CatalogState state, TableSnapshot table, Summary summary, Instant now) {
    List<MergeLevel> levels =
        table
            .storedConfig()
            .ifUsable()
            .flatMap(TableConfig::mergeRollup)
            .map(MergeRollupConfig::levels)
            .orElse(List.of());
    return new TableDetails(
        summary,
        now.toEpochMilli(),
        levels.stream().map(level -> rung(table, level, now)).toList(),
        state
            .openSubtasks(table)
            .filter(subtask -> subtask.getState() == SubtaskRecord.State.RUNNING)
            .limit(MOST_SPANS)
            .flatMap(subtask -> spanOfInputs(table, subtask).stream())
            .toList(),
        table.holds().stream().map(TableDetails::hold).toList());
  }

  private static Rung rung(TableSnapshot table, MergeLevel level, Instant now) {
    TimeGrain rounding = level.spec().changes().rounding();
    return new Rung(
        level.name(),
        level.spec().type(),
        level.bucket().nominalMs(),
        rounding == null ? null : rounding.nominalMs(),
        level.buffer().toMillis(),
        level.bucket().floor(now.minus(level.buffer()).toEpochMilli()),
        table.watermarks(MergeRollupConfig.TASK_TYPE).get(level.name()));
  }

  private static Optional<Span> spanOfInputs(TableSnapshot table, SubtaskRecord subtask) {
    return subtask.getInputsList().stream()
        .flatMap(input -> table.segment(input.getFile()).stream())
        .filter(SegmentRecord::hasStartMs)
        .map(Span::of)
        .reduce(Span::with);
  }

  private static Hold hold(UndoRecord undo) {
    return new Hold(
        undo.getTask(),
        undo.getHeldList().stream()
            .limit(MOST_SPANS)
            .map(held -> new Span(held.getFirstMs(), held.getLastMs()))
            .toList());
  }
}
