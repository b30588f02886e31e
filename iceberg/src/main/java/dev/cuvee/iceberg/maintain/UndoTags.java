package dev.cuvee.iceberg.maintain;

import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;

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
    if (rollups.isEmpty()) {
      change(ofInputs(attempt), /* ifPresent= */ true, tags -> tags.removeTag(ofInputs(attempt)));
    }
  }

  /** Iceberg counts a tag's age from its snapshot's time. */
  private void hold(String tag, Snapshot snapshot) {
    long ageMs = Math.max(1, System.currentTimeMillis() - snapshot.timestampMillis());
    change(
        tag,
        /* ifPresent= */ false,
        tags ->
            tags.createTag(tag, snapshot.snapshotId())
                .setMaxRefAgeMs(tag, ageMs + life.toMillis()));
  }

  /**
   * An earlier request may have done it, so the check and the change must see the same metadata.
   */
  private void change(String tag, boolean ifPresent, UnaryOperator<ManageSnapshots> change) {
    Transaction transaction = table.newTransaction();
    if (transaction.table().refs().containsKey(tag) == ifPresent) {
      change.apply(transaction.manageSnapshots()).commit();
      transaction.commitTransaction();
    }
  }
}
