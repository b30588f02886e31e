package dev.cuvee.controller.state.catalog;

import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Removes the records of a table's past: hidden segments, lineage entries and history. */
public final class HistoryRemoval extends TableWriter {
  public HistoryRemoval(Transaction tx, String tableName) {
    super(tx, tableName);
  }

  /** Removes the records of hidden segments. Their files may be deleted after the commit. */
  public void forgetSegments(Collection<SegmentRecord> segments) {
    for (SegmentRecord segment : segments) {
      if (table().isLive(segment.getFile())) {
        throw new ConflictException("Segment %s is live".formatted(segment.getName()));
      }
    }
    segments.forEach(segment -> tx.remove(record().setSegment(segment)));
  }

  /**
   * Forgets the segments that a lineage entry hides. If they were a subtask's inputs, their records
   * move to the history, so that an undo can bring them back from the trash.
   */
  public void retireHidden(LineageEntry entry) {
    List<SegmentRecord> hidden = table().hiddenBy(entry);
    forgetSegments(hidden);
    new HeadWriter(tx, tableName).markRetired(History.lastVersion(entry), entry.getTimestampMs());
    if (History.isCompletedReplacement(entry)
        && !entry.getSubtask().isEmpty()
        && !hidden.isEmpty()) {
      tx.put(record().setRetiredInputs(History.pack(entry.getId(), hidden)));
    }
  }

  /** Call this once the trash no longer has their files. */
  public void forgetRetiredInputs(String entryId) {
    table().history().retiredInputs(entryId).map(record()::setRetiredInputs).ifPresent(tx::remove);
  }

  public void forgetPastReplacement(String entryId) {
    table()
        .history()
        .pastReplacement(entryId)
        .map(record()::setPastReplacement)
        .ifPresent(tx::remove);
  }

  /**
   * Removes a lineage entry, if it exists. A completed replacement moves to the history. The
   * segments that the entry hides must be forgotten first.
   */
  public void forgetLineage(String entryId) {
    Optional<LineageEntry> entry = table().lineageEntry(entryId);
    if (entry.isPresent()) {
      if (!table().hiddenBy(entry.get()).isEmpty()) {
        throw new ConflictException("Lineage entry %s still hides segments".formatted(entryId));
      }
      tx.remove(record().setLineage(entry.get()));
      if (History.isCompletedReplacement(entry.get()) && entry.get().getFromCount() > 0) {
        tx.put(record().setPastReplacement(entry.get()));
      }
    }
  }
}
