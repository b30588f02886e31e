package dev.cuvee.controller.state.catalog;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Takes a table's completed replacements back, or blocks that for good. The page of the package
 * {@code upkeep.undo} has a worked example.
 */
public final class Reversal extends TableWriter {
  public Reversal(Transaction tx, String tableName) {
    super(tx, tableName);
  }

  /**
   * Hides the replacements' outputs and shows their inputs. Each output must be live, or an input
   * of another of the replacements. The caller must have checked {@link UndoBlockers}.
   *
   * @param copies for the file of each retired input, the record of a durable copy that returns in
   *     its place. The file itself must not return, because retention may be about to delete it
   */
  public void takeBack(Collection<LineageEntry> replacements, Map<String, SegmentRecord> copies) {
    tx.raiseVersion(tableName, WatermarkSource.EVERYTHING);
    long version = table().version();
    // Each entry first hides both its inputs and its outputs, since the two may share a name. An
    // entry that retention had moved to the history returns to the lineage here.
    HistoryRemoval history = new HistoryRemoval(tx, tableName);
    for (LineageEntry entry : replacements) {
      history.forgetPastReplacement(entry.getId());
      history.forgetRetiredInputs(entry.getId());
      tx.put(record().setLineage(entry.toBuilder().addAllFrom(entry.getToList())));
    }
    // A reverted entry hides only its outputs, so the inputs that were not retired are live again.
    for (LineageEntry entry : replacements) {
      LineageEntry.Builder reverted =
          entry.toBuilder().setState(LineageEntry.State.REVERTED).setRevertedVersion(version);
      tx.put(record().setLineage(reverted.setTimestampMs(tx.now().toEpochMilli())));
      new HeadWriter(tx, tableName).addSaving(entry.getSaving(), -1);
    }
    for (SegmentRecord copy : copies.values()) {
      tx.put(record().setSegment(copy.toBuilder().setAddedVersion(version)));
      table()
          .loadedFile(copy.getLoadedFileId())
          .map(loaded -> loaded.toBuilder().setSegmentFile(copy.getFile()).build())
          .ifPresent(new LoadedFiles(tx, tableName)::put);
    }
    table().replacements().forEach(entry -> pointToCopies(entry, copies));
    // The table may have forgotten a metric that only the returning segments hold.
    Stream<SegmentRecord> unhidden =
        replacements.stream()
            .flatMap(entry -> entry.getFromList().stream())
            .flatMap(input -> table().liveSegment(input.getFile()).stream());
    TableMetrics.admit(
        tx,
        table(),
        Stream.concat(unhidden, copies.values().stream())
            .filter(segment -> segment.getRolledUp() || segment.hasCompaction())
            .toList());
  }

  /** An earlier replacement may have made a copied input. It now names the copy as its output. */
  private void pointToCopies(LineageEntry entry, Map<String, SegmentRecord> copies) {
    if (entry.getToList().stream().anyMatch(output -> copies.containsKey(output.getFile()))) {
      LineageEntry.Builder changed = entry.toBuilder();
      for (SegmentRef.Builder output : changed.getToBuilderList()) {
        SegmentRecord copy = copies.get(output.getFile());
        if (copy != null) {
          output.setFile(copy.getFile());
        }
      }
      tx.updateReplacement(tableName, changed);
    }
  }

  /**
   * Call this when all the rows of these times are deleted or overwritten. Most replacements there
   * lose their outputs, and so cannot be undone. But one that dropped rows, by a filter for
   * example, may have no output in these times. Undoing it would bring deleted rows back, so it is
   * blocked here.
   */
  public void blockUndoWithin(Range<Long> times) {
    blockUndoWithin(ImmutableRangeSet.of(times));
  }

  void blockUndoWithin(RangeSet<Long> times) {
    table()
        .replacements()
        .filter(entry -> !entry.getUndoBlocked() && entry.getFromCount() > 0)
        .filter(entry -> !entry.hasTimes() || times.intersects(TimeSpans.range(entry.getTimes())))
        .filter(Reversal::mayHaveDroppedRows)
        .forEach(entry -> tx.updateReplacement(tableName, entry.toBuilder().setUndoBlocked(true)));
  }

  private static boolean mayHaveDroppedRows(LineageEntry entry) {
    return entry.getReceipt().isEmpty()
        || Json.read(entry.getReceipt(), Receipt.class).droppedRows() > 0;
  }
}
