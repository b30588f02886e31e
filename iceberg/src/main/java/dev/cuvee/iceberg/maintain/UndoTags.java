package dev.cuvee.iceberg.maintain;

import java.time.Duration;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * The tags that keep what an undo of one attempt's rollups needs: the snapshot with their inputs,
 * and their own.
 */
record UndoTags(Table table, String attempt, Duration life) {
  static String ofInputs(String attempt) {
    return "cuvee-%s-inputs".formatted(attempt);
  }

  /** Call it before the rollup is committed. */
  void holdInputs(long snapshotId) {
    hold(ofInputs(attempt), table.snapshot(snapshotId));
  }

  /** Tags the committed rollups. If there are none, it lets go of the inputs. */
  void settle(List<Snapshot> rollups) {
    rollups.forEach(rollup -> hold("cuvee-%s-%d".formatted(attempt, rollup.snapshotId()), rollup));
    if (rollups.isEmpty() && table.refs().containsKey(ofInputs(attempt))) {
      table.manageSnapshots().removeTag(ofInputs(attempt)).commit();
    }
  }

  /** Iceberg counts a tag's age from its snapshot's time. */
  private void hold(String tag, Snapshot snapshot) {
    if (!table.refs().containsKey(tag)) {
      long ageMs = Math.max(1, System.currentTimeMillis() - snapshot.timestampMillis());
      table
          .manageSnapshots()
          .createTag(tag, snapshot.snapshotId())
          .setMaxRefAgeMs(tag, ageMs + life.toMillis())
          .commit();
    }
  }
}
