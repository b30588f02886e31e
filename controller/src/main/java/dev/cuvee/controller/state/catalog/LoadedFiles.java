package dev.cuvee.controller.state.catalog;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Changes the records of the files that were loaded into a table. */
public final class LoadedFiles extends TableWriter {
  public LoadedFiles(Transaction tx, String tableName) {
    super(tx, tableName);
  }

  /** Adds or changes a record. A new one gets the table's version, which orders the loads. */
  public void put(LoadedFileRecord file) {
    LoadedFileRecord.Builder stored = file.toBuilder();
    if (table().loadedFile(file.getId()).isEmpty()) {
      stored.setLoadedAfterVersion(table().version());
    }
    tx.put(record().setLoadedFile(stored));
  }

  public void forget(String id) {
    table().loadedFile(id).map(record()::setLoadedFile).ifPresent(tx::remove);
  }

  /** Marks the files that may have had rows in the segments that a purge has just replaced. */
  void markPurged(List<SegmentRecord> replaced) {
    TableSnapshot table = table();
    UnroundedTimes merged = UnroundedTimes.ofMerged(replaced);
    Set<String> ids = replaced.stream().map(SegmentRecord::getLoadedFileId).collect(toSet());
    for (LoadedFileRecord file : table.loadedFiles()) {
      if (!file.getPurged()
          && !table.isLive(file.getSegmentFile())
          && (ids.contains(file.getId()) || merged.overlaps(file))) {
        put(file.toBuilder().setPurged(true).build());
      }
    }
  }

  /**
   * Forgets the files whose last rows the swap has just removed, so that they can be loaded again.
   * A merged segment does not list its files. So a file that was merged counts as gone once no live
   * merged segment overlaps its times.
   */
  void forgetRemovedBy(SegmentSwap swap) {
    TableSnapshot table = table();
    swap.from().forEach(segment -> forget(segment.getLoadedFileId()));
    if (swap.cause() == Cause.OVERWRITE) {
      return;
    }
    UnroundedTimes removed = new UnroundedTimes(swap.from());
    UnroundedTimes kept = UnroundedTimes.ofMerged(table.liveSegments());
    boolean emptied = table.liveSegments().isEmpty();
    List<Range<Long>> forgottenTimes = new ArrayList<>();
    for (LoadedFileRecord file : table.loadedFiles()) {
      // A purged file stays known until `ingest --replace` covers its times. A table without times
      // has no such command, so emptying that table has the same effect.
      boolean deleted =
          file.getPurged() ? emptied && !file.hasStartMs() : emptied || removed.overlaps(file);
      if ((deleted || table.hasExpiredThrough(file.getEndMs()))
          && !table.isLive(file.getSegmentFile())
          && !kept.overlaps(file)) {
        forget(file.getId());
        forgottenTimes.add(UnroundedTimes.timesOf(file));
      }
    }
    if (!forgottenTimes.isEmpty()) {
      new Reversal(tx, tableName).blockUndoWithin(ImmutableRangeSet.unionOf(forgottenTimes));
    }
  }
}
