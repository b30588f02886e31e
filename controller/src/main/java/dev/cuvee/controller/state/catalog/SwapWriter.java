package dev.cuvee.controller.state.catalog;

import static dev.cuvee.controller.state.catalog.StoredRecords.recordOf;

import com.google.common.collect.Range;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.SegmentRecord;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** Checks a {@link SegmentSwap} against a table, and writes all that follows from it. */
final class SwapWriter {
  private final Transaction tx;
  private final String tableName;

  SwapWriter(Transaction tx, String tableName) {
    this.tx = tx;
    this.tableName = tableName;
  }

  /** Completes the lineage entry {@code openEntryId}, or writes a new one if that is empty. */
  void apply(SegmentSwap change, String openEntryId) {
    TableSnapshot table = table();
    checkApplies(table, change);
    if (change.cause() == Cause.DELETE && change.from().size() == table.liveSegments().size()) {
      new Reversal(tx, tableName).blockUndoWithin(Range.all());
    }
    if (change.from().isEmpty() && change.to().isEmpty()) {
      return;
    }
    TableMetrics.admit(tx, table, change.to());
    tx.noteReplacement(change);
    tx.raiseVersion(
        table.name(),
        Stream.concat(change.from().stream(), change.to().stream())
            .mapToLong(SegmentRecord::getStartMs)
            .min()
            .orElseThrow());
    long version = table().version();
    if (!openEntryId.isEmpty()) {
      tx.put(
          recordOf(table)
              .setLineage(completedEntry(change).setVersion(version).setId(openEntryId)));
    } else if (!change.from().isEmpty()) {
      tx.put(recordOf(table).setLineage(completedEntry(change).setVersion(version)));
    }
    addSegments(change, version);
    if (!change.subtask().isEmpty()) {
      new HeadWriter(tx, tableName).addSaving(change.saving(), 1);
    }
    if (change.cause() == Cause.EXPIRE) {
      recordExpiry(table(), change.from());
    }
    if (change.cause() != Cause.REPLACE) {
      new LoadedFiles(tx, tableName).release(change);
    }
  }

  /** A rewrite's outputs hold its inputs' rows, so a task that covered those covers the outputs. */
  private void addSegments(SegmentSwap change, long version) {
    OptionalLong inherited =
        change.cause() == Cause.REPLACE
            ? change.from().stream().mapToLong(SegmentRecord::getFirstVersion).min()
            : OptionalLong.empty();
    for (SegmentRecord segment : change.to()) {
      long ownFirstVersion = segment.hasFirstVersion() ? segment.getFirstVersion() : version;
      SegmentRecord.Builder added =
          segment.toBuilder()
              .setPushMs(tx.now().toEpochMilli())
              .setAddedVersion(version)
              .setFirstVersion(inherited.orElse(ownFirstVersion));
      tx.put(recordOf(table()).setSegment(added));
    }
  }

  private static void checkApplies(TableSnapshot table, SegmentSwap change) {
    Set<String> hiddenFiles = new HashSet<>();
    for (SegmentRecord segment : change.from()) {
      if (!table.isLive(segment.getFile()) || !hiddenFiles.add(segment.getFile())) {
        throw new ConflictException(
            "Segment %s of table %s was already replaced or deleted"
                .formatted(segment.getName(), table.name()));
      }
    }
    Set<String> names = new HashSet<>();
    Set<String> files = new HashSet<>();
    for (SegmentRecord segment : change.to()) {
      boolean nameTaken =
          table
              .liveSegmentNamed(segment.getName())
              .filter(holder -> !hiddenFiles.contains(holder.getFile()))
              .isPresent();
      if (nameTaken
          || !names.add(segment.getName())
          || !files.add(segment.getFile())
          || table.segment(segment.getFile()).isPresent()) {
        throw new ConflictException(
            "Table %s already has segment %s".formatted(table.name(), segment.getName()));
      }
    }
  }

  LineageEntry.Builder completedEntry(SegmentSwap change) {
    LineageEntry.Builder entry = LineageEntry.newBuilder();
    change.times().ifPresent(entry::setTimes);
    if (!change.subtask().isEmpty()) {
      entry.setSaving(change.saving());
    }
    return entry
        .setId(tx.newId())
        .setState(LineageEntry.State.COMPLETED)
        .setCause(change.cause())
        .setTimestampMs(tx.now().toEpochMilli())
        .addAllFrom(SegmentSwap.refs(change.from()))
        .addAllTo(SegmentSwap.refs(change.to()))
        .setSubtask(change.subtask())
        .setReceipt(change.receipt());
  }

  private void recordExpiry(TableSnapshot table, List<SegmentRecord> expired) {
    long latestMs = expired.stream().mapToLong(SegmentRecord::getExpiryBasisMs).max().orElseThrow();
    if (!table.hasExpiredThrough(latestMs)) {
      new HeadWriter(tx, tableName).change(head -> head.setExpiredThroughMs(latestMs));
    }
  }

  private TableSnapshot table() {
    return tx.table(tableName);
  }
}
