package dev.cuvee.controller.state.catalog;

import dev.cuvee.proto.JournalEntry;
import dev.cuvee.proto.SubtaskRecord;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction did, once it is durable.
 *
 * @param writeTime how long the store took
 * @param subtasks each change to an existing subtask, in order
 * @param swaps the changes to live segments, in order
 * @param journalEntry the writes that a restore would need; null if there are none
 */
public record Committed(
    Duration writeTime,
    List<SubtaskChange> subtasks,
    List<SegmentSwap> swaps,
    @Nullable JournalEntry journalEntry) {
  /** A subtask before and after a change. {@code type} is that of its task. */
  public record SubtaskChange(String type, SubtaskRecord before, SubtaskRecord after) {
    public boolean isNewState() {
      return before.getState() != after.getState();
    }

    /** Whether an attempt failed, and another will follow. */
    public boolean isRetry() {
      return after.getState() == SubtaskRecord.State.WAITING
          && after.getFailures() > before.getFailures();
    }
  }
}
