package dev.cuvee.controller.state.catalog;

import static dev.cuvee.controller.state.catalog.StoredRecords.recordOf;

import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Changes the records of the files that were loaded into a table. */
public final class LoadedFiles {
  private final Transaction tx;
  private final String tableName;

  public LoadedFiles(Transaction tx, String tableName) {
    this.tx = tx;
    this.tableName = tableName;
  }

  /** Adds or changes a record. A new one gets its place in the order of loads. */
  public void put(LoadedFileRecord source) {
    TableSnapshot table = table();
    LoadedFileRecord.Builder stored = source.toBuilder();
    if (table.loadedFile(source.getId()).isEmpty()) {
      stored.setLoadedAfterVersion(table.version());
    }
    tx.put(recordOf(table).setLoadedFile(stored));
  }

  public void forget(String sourceId) {
    TableSnapshot table = table();
    table
        .loadedFile(sourceId)
        .ifPresent(source -> tx.remove(recordOf(table).setLoadedFile(source)));
  }

  /** Pins the records of the files whose rows these segments held before a purge replaced them. */
  public void markPurged(List<SegmentRecord> replaced) {
    TableSnapshot table = table();
    UnroundedTimes merged =
        new UnroundedTimes(replaced.stream().filter(UnroundedTimes::isMerged).toList());
    Set<String> ownIds = new HashSet<>();
    replaced.forEach(segment -> ownIds.add(segment.getLoadedFileId()));
    for (LoadedFileRecord source : table.loadedFiles()) {
      if (!source.getPurged()
          && !table.isLive(source.getSegmentFile())
          && (ownIds.contains(source.getId()) || merged.overlaps(source))) {
        put(source.toBuilder().setPurged(true).build());
      }
    }
  }

  /** Lets the files whose last rows went with this change, which is applied, be loaded again. */
  void release(SegmentSwap change) {
    TableSnapshot table = table();
    change.from().forEach(segment -> forget(segment.getLoadedFileId()));
    if (change.cause() == Cause.OVERWRITE) {
      return;
    }
    UnroundedTimes removed = new UnroundedTimes(change.from());
    UnroundedTimes kept = UnroundedTimes.ofMerged(table);
    List<LoadedFileRecord> released = new ArrayList<>();
    for (LoadedFileRecord source : table.loadedFiles()) {
      boolean emptied = table.liveSegments().isEmpty();
      // Without times there is no ingest --replace, so emptying the table stands for it.
      boolean affected =
          (source.getPurged()
                  ? emptied && !source.hasStartMs()
                  : emptied || removed.overlaps(source))
              || table.hasExpiredThrough(source.getEndMs());
      if (affected && !table.isLive(source.getSegmentFile()) && !kept.overlaps(source)) {
        forget(source.getId());
        released.add(source);
      }
    }
    new Reversal(tx, table.name()).sealOver(released);
  }

  private TableSnapshot table() {
    return tx.table(tableName);
  }
}
