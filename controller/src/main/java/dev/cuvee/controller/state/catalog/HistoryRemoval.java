package dev.cuvee.controller.state.catalog;

import static dev.cuvee.controller.state.catalog.StoredRecords.recordOf;

import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Removes the records of a table's past: hidden segments, lineage entries and history. */
public final class HistoryRemoval {
  private final Transaction tx;
  private final String tableName;

  public HistoryRemoval(Transaction tx, String tableName) {
    this.tx = tx;
    this.tableName = tableName;
  }

  /** Removes the records of hidden segments. Their files may be deleted after the commit. */
  public void forgetSegments(Collection<SegmentRecord> segments) {
    TableSnapshot table = table();
    for (SegmentRecord segment : segments) {
      if (table.isLive(segment.getFile())) {
        throw new ConflictException("Segment %s is live".formatted(segment.getName()));
      }
    }
    segments.forEach(segment -> tx.remove(recordOf(table).setSegment(segment)));
  }

  /**
   * Forgets the segments that a lineage entry hides. The records of a subtask's inputs are put by,
   * so that it can be undone from the trash.
   */
  public void retireHidden(LineageEntry entry) {
    TableSnapshot table = table();
    List<SegmentRecord> hidden = table.hiddenBy(entry);
    forgetSegments(hidden);
    if (History.isRewrite(entry) && !entry.getSubtask().isEmpty() && !hidden.isEmpty()) {
      tx.put(recordOf(table).setRetiredInputs(History.pack(entry.getId(), hidden)));
    }
  }

  /** For when the trash no longer has their files. */
  public void forgetRetiredInputs(String entryId) {
    TableSnapshot table = table();
    table
        .history()
        .retiredInputs(entryId)
        .ifPresent(inputs -> tx.remove(recordOf(table).setRetiredInputs(inputs)));
  }

  public void forgetPastReplacement(String entryId) {
    TableSnapshot table = table();
    table
        .history()
        .pastReplacement(entryId)
        .ifPresent(entry -> tx.remove(recordOf(table).setPastReplacement(entry)));
  }

  /**
   * Removes a lineage entry, if it exists; a completed rewrite passes into the history. The
   * segments that it hid must be forgotten first.
   */
  public void forgetLineage(String entryId) {
    TableSnapshot table = table();
    Optional<LineageEntry> entry = table.lineageEntry(entryId);
    if (entry.isPresent()) {
      if (!table.hiddenBy(entry.get()).isEmpty()) {
        throw new ConflictException("Lineage entry %s still hides segments".formatted(entryId));
      }
      tx.remove(recordOf(table).setLineage(entry.get()));
      if (History.isRewrite(entry.get()) && entry.get().getFromCount() > 0) {
        tx.put(recordOf(table).setPastReplacement(entry.get()));
      }
    }
  }

  private TableSnapshot table() {
    return tx.table(tableName);
  }
}
