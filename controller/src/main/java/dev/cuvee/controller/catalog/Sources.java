package dev.cuvee.controller.catalog;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.cuvee.controller.catalog.StoredRecords.record;
import static dev.cuvee.controller.catalog.StoredRecords.recordOf;

import com.google.common.collect.Range;
import dev.cuvee.controller.catalog.Committed.SubtaskChange;
import dev.cuvee.controller.metadata.MetadataStore;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.AutoCompactionRecord;
import dev.cuvee.proto.ClusterRecord;
import dev.cuvee.proto.DroppedTable;
import dev.cuvee.proto.JournalPage.Write;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.Saving;
import dev.cuvee.proto.SchemaRecord;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SourceRecord;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.TableHead;
import dev.cuvee.proto.TableRecord;
import dev.cuvee.proto.TaskRecord;
import dev.cuvee.proto.Watermarks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes the records of the files that were loaded into a table. */
public final class Sources {
  private final Transaction tx;
  private final String tableName;

  public Sources(Transaction tx, String tableName) {
    this.tx = tx;
    this.tableName = tableName;
  }

  public void put(SourceRecord source) {
    tx.put(recordOf(table()).setSource(source));
  }

  public void forget(String sourceId) {
    TableSnapshot table = table();
    table.source(sourceId).ifPresent(source -> tx.remove(recordOf(table).setSource(source)));
  }

  /** Pins the records of the files whose rows these segments held before a purge replaced them. */
  public void markPurged(List<SegmentRecord> replaced) {
    TableSnapshot table = table();
    Coverage merged = new Coverage(replaced.stream().filter(Coverage::isMerged).toList());
    Set<String> ownIds = new HashSet<>();
    replaced.forEach(segment -> ownIds.add(segment.getSourceId()));
    for (SourceRecord source : table.sources()) {
      if (!source.getPurged()
          && !table.isLive(source.getSegmentFile())
          && (ownIds.contains(source.getId()) || merged.overlaps(source))) {
        put(source.toBuilder().setPurged(true).build());
      }
    }
  }

  /** Lets the files whose last rows went with this change, which is applied, be loaded again. */
  void release(Replacement change) {
    TableSnapshot table = table();
    change.from().forEach(segment -> forget(segment.getSourceId()));
    if (change.cause() == Cause.OVERWRITE) {
      return;
    }
    Coverage removed = new Coverage(change.from());
    Coverage kept = Coverage.ofMerged(table);
    List<SourceRecord> released = new ArrayList<>();
    for (SourceRecord source : table.sources()) {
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
