package dev.cuvee.controller.state.catalog;

import static dev.cuvee.controller.state.catalog.StoredRecords.recordOf;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Takes a table's completed rewrites back, or bars that for good. */
public final class Reversal {
  private final Transaction tx;
  private final String tableName;

  public Reversal(Transaction tx, String tableName) {
    this.tx = tx;
    this.tableName = tx.table(tableName).name();
  }

  /**
   * Hides the rewrites' outputs and shows their inputs. Each output must be live or an input of
   * another of them, and the caller has asked {@link UndoBlockers}.
   *
   * @param copies by forgotten file, the record of a durable copy that returns in its place. The
   *     file itself never does: retention, even a deposed leader's, may be about to remove it
   */
  public void takeBack(Collection<LineageEntry> rewrites, Map<String, SegmentRecord> copies) {
    tx.raiseVersion(tableName, WatermarkSource.EVERYTHING);
    long version = table().version();
    // All is hidden before any is shown, so that no name belongs to two live segments on the way.
    for (LineageEntry entry : rewrites) {
      new HistoryRemoval(tx, tableName).forgetPastReplacement(entry.getId());
      new HistoryRemoval(tx, tableName).forgetRetiredInputs(entry.getId());
      tx.put(recordOf(table()).setLineage(entry.toBuilder().addAllFrom(entry.getToList())));
    }
    for (LineageEntry entry : rewrites) {
      LineageEntry.Builder reverted =
          entry.toBuilder().setState(LineageEntry.State.REVERTED).setRevertedVersion(version);
      tx.put(recordOf(table()).setLineage(reverted.setTimestampMs(tx.now().toEpochMilli())));
      new HeadWriter(tx, tableName).addSaving(entry.getSaving(), -1);
    }
    for (SegmentRecord copy : copies.values()) {
      tx.put(recordOf(table()).setSegment(copy.toBuilder().setAddedVersion(version)));
      table()
          .loadedFile(copy.getLoadedFileId())
          .map(source -> source.toBuilder().setSegmentFile(copy.getFile()).build())
          .ifPresent(source -> new LoadedFiles(tx, tableName).put(source));
    }
    if (!copies.isEmpty()) {
      table().replacements().forEach(entry -> pointToCopies(entry, copies));
    }
  }

  private void pointToCopies(LineageEntry rewrite, Map<String, SegmentRecord> copies) {
    if (rewrite.getToList().stream().anyMatch(output -> copies.containsKey(output.getFile()))) {
      LineageEntry.Builder changed = rewrite.toBuilder();
      for (SegmentRef.Builder output : changed.getToBuilderList()) {
        SegmentRecord copy = copies.get(output.getFile());
        if (copy != null) {
          output.setFile(copy.getFile());
        }
      }
      tx.updateRewrite(tableName, changed);
    }
  }

  /**
   * For when all rows of these times are deleted or overwritten. That takes the outputs of most
   * rewrites along, which is bar enough, but it misses rows that a rewrite has dropped.
   */
  public void blockUndoWithin(Range<Long> times) {
    seal(ImmutableRangeSet.of(times));
  }

  /** Likewise, for the times of files that may now be loaded again. */
  void sealOver(List<LoadedFileRecord> released) {
    if (!released.isEmpty()) {
      seal(ImmutableRangeSet.unionOf(released.stream().map(UnroundedTimes::timesOf).toList()));
    }
  }

  private void seal(RangeSet<Long> times) {
    table()
        .replacements()
        .filter(entry -> !entry.getUndoBlocked() && entry.getFromCount() > 0)
        .filter(entry -> !entry.hasTimes() || times.intersects(TimeSpans.range(entry.getTimes())))
        .filter(Reversal::mayHaveDroppedRows)
        .forEach(entry -> tx.updateRewrite(tableName, entry.toBuilder().setUndoBlocked(true)));
  }

  private static boolean mayHaveDroppedRows(LineageEntry entry) {
    return entry.getReceipt().isEmpty()
        || Json.read(entry.getReceipt(), Receipt.class).droppedRows() > 0;
  }

  private TableSnapshot table() {
    return tx.table(tableName);
  }
}
