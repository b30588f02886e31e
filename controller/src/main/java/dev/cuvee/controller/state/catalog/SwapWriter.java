package dev.cuvee.controller.state.catalog;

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
final class SwapWriter extends TableWriter {
  SwapWriter(Transaction tx, String tableName) {
    super(tx, tableName);
  }

  /** Completes the lineage entry {@code openEntryId}, or writes a new one if that is empty. */
  void apply(SegmentSwap swap, String openEntryId) {
    TableSnapshot table = table();
    checkApplies(table, swap);
    if (swap.cause() == Cause.DELETE && swap.from().size() == table.liveSegments().size()) {
      new Reversal(tx, tableName).blockUndoWithin(Range.all());
    }
    if (swap.from().isEmpty() && swap.to().isEmpty()) {
      return;
    }
    TableMetrics.admit(tx, table.requireOwn(), swap.to());
    tx.noteSwap(swap);
    tx.raiseVersion(
        table.name(),
        Stream.concat(swap.from().stream(), swap.to().stream())
            .mapToLong(SegmentRecord::getStartMs)
            .min()
            .orElseThrow());
    long version = table().version();
    if (!openEntryId.isEmpty() || !swap.from().isEmpty()) {
      LineageEntry.Builder entry = completedEntry(swap).setVersion(version);
      tx.put(record().setLineage(openEntryId.isEmpty() ? entry : entry.setId(openEntryId)));
    }
    addSegments(swap, version);
    if (!swap.subtask().isEmpty()) {
      new HeadWriter(tx, tableName).addSaving(swap.saving(), 1);
    }
    if (swap.cause() == Cause.EXPIRE) {
      recordExpiry(swap.from());
    }
    if (swap.cause() != Cause.REPLACE) {
      new LoadedFiles(tx, tableName).forgetRemovedBy(swap);
    }
  }

  /**
   * A replacement's outputs inherit the first version of its inputs, since they hold the same rows.
   * A task that covered the inputs then covers the outputs.
   */
  private void addSegments(SegmentSwap swap, long version) {
    OptionalLong inherited =
        swap.cause() == Cause.REPLACE
            ? swap.from().stream().mapToLong(SegmentRecord::getFirstVersion).min()
            : OptionalLong.empty();
    for (SegmentRecord segment : swap.to()) {
      long ownFirstVersion = segment.hasFirstVersion() ? segment.getFirstVersion() : version;
      SegmentRecord.Builder added =
          segment.toBuilder()
              .setPushMs(tx.now().toEpochMilli())
              .setAddedVersion(version)
              .setFirstVersion(inherited.orElse(ownFirstVersion));
      tx.put(record().setSegment(added));
    }
  }

  private static void checkApplies(TableSnapshot table, SegmentSwap swap) {
    Set<String> hiddenFiles = new HashSet<>();
    for (SegmentRecord segment : swap.from()) {
      if (!table.isLive(segment.getFile()) || !hiddenFiles.add(segment.getFile())) {
        throw new ConflictException(
            "Segment %s of table %s was already replaced or deleted"
                .formatted(segment.getName(), table.name()));
      }
    }
    Set<String> names = new HashSet<>();
    Set<String> files = new HashSet<>();
    for (SegmentRecord segment : swap.to()) {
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

  LineageEntry.Builder completedEntry(SegmentSwap swap) {
    LineageEntry.Builder entry = LineageEntry.newBuilder();
    swap.times().ifPresent(entry::setTimes);
    if (!swap.subtask().isEmpty()) {
      entry.setSaving(swap.saving());
    }
    return entry
        .setId(tx.newId())
        .setState(LineageEntry.State.COMPLETED)
        .setCause(swap.cause())
        .setTimestampMs(tx.now().toEpochMilli())
        .addAllFrom(SegmentSwap.refs(swap.from()))
        .addAllTo(SegmentSwap.refs(swap.to()))
        .setSubtask(swap.subtask())
        .setReceipt(swap.receipt());
  }

  private void recordExpiry(List<SegmentRecord> expired) {
    long latestMs = expired.stream().mapToLong(SegmentRecord::getExpiryBasisMs).max().orElseThrow();
    if (!table().hasExpiredThrough(latestMs)) {
      new HeadWriter(tx, tableName).change(head -> head.setExpiredThroughMs(latestMs));
    }
  }
}
