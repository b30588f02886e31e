package dev.cuvee.controller.state.catalog;

import dev.cuvee.proto.Saving;
import dev.cuvee.proto.TableHead;
import dev.cuvee.proto.Watermarks;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes a table's head: its watermarks, its saving, and what sweeps and purges have done. */
public final class HeadWriter extends TableWriter {
  private static final Logger LOG = LoggerFactory.getLogger(HeadWriter.class);

  public HeadWriter(Transaction tx, String tableName) {
    super(tx, tableName);
  }

  /** Counts a sweep. A load or an undo that is storing files now will have to store them again. */
  public void markSwept() {
    change(head -> head.setSweeps(head.getSweeps() + 1));
  }

  /**
   * Has the effect of {@link #markSwept} on a restored table. A writer may have read any count that
   * the lost catalog reached after its last backup, so the count starts again at a random number.
   */
  public void markRestored() {
    change(head -> head.setSweeps(UUID.fromString(tx.newId()).getLeastSignificantBits() >>> 16));
    // The files of older versions may be gone, and the lost catalog may have given out later ones.
    markRetired(table().version(), tx.now().toEpochMilli());
    new IcebergWriter(tx, tableName).endGeneration();
  }

  /** Records that files which the table had before this version may leave its folder. */
  void markRetired(long version, long millis) {
    if (version > table().retiredThroughVersion()) {
      change(head -> head.setRetiredThroughVersion(version).setRetiredThroughMs(millis));
    }
  }

  /** Records a purge. No undo can then bring back a segment that is hidden by now. */
  public void markPurged() {
    // Written even if it is unchanged, so that a deposed leader fails here and erases nothing.
    tx.put(record().setHead(table().head().toBuilder().setPurgedThroughVersion(table().version())));
  }

  /** Brings a task type's watermarks up to date, now and with each later change to the table. */
  public void trackWatermarks(String taskType) {
    if (!table().head().containsWatermarksByTaskType(taskType)) {
      change(head -> head.putWatermarksByTaskType(taskType, Watermarks.getDefaultInstance()));
    }
    tx.outdateWatermarks(tableName, WatermarkSource.EVERYTHING);
  }

  /** Removes a task type's watermarks until it is next scheduled. */
  public void clearWatermarks(String taskType) {
    change(head -> head.removeWatermarksByTaskType(taskType));
  }

  void updateWatermarks(WatermarkSource source, long changedFromMs) {
    TableSnapshot table = table();
    Map<String, Watermarks> updated = new LinkedHashMap<>();
    for (String type : table.head().getWatermarksByTaskTypeMap().keySet()) {
      try {
        Map<String, Long> levels = source.watermarks(type, table, changedFromMs, tx.now());
        updated.put(type, Watermarks.newBuilder().putAllMsByLevel(levels).build());
      } catch (RuntimeException e) {
        // Watermarks are derived, so they are no reason to refuse the change itself.
        LOG.error("Could not derive the {} watermarks of {}", type, tableName, e);
      }
    }
    change(head -> head.putAllWatermarksByTaskType(updated));
  }

  /** The sign is -1 to take a saving back. */
  void addSaving(Saving saving, int sign) {
    Saving.Builder sum =
        Saving.newBuilder()
            .setRows(table().saving().getRows() + sign * saving.getRows())
            .setBytes(table().saving().getBytes() + sign * saving.getBytes());
    change(head -> head.setSaving(sum));
  }

  /** Stores the head only if the edit changes it. */
  void change(UnaryOperator<TableHead.Builder> edit) {
    TableHead head = edit.apply(table().head().toBuilder()).build();
    if (!head.equals(table().head())) {
      tx.put(record().setHead(head));
    }
  }
}
