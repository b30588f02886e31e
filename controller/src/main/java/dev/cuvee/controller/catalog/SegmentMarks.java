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

/** Changes what is noted on a segment, while its file and its rows stay as they are. */
public final class SegmentMarks {
  private final Transaction tx;
  private final String tableName;

  public SegmentMarks(Transaction tx, String tableName) {
    this.tx = tx;
    this.tableName = tableName;
  }

  /** Quarantines a segment for a problem, or without one releases it, if it is still live. */
  public void setQuarantine(String file, Optional<String> problem) {
    TableSnapshot table = table();
    if (!table.isLive(file)) {
      return;
    }
    SegmentRecord before = table.segment(file).orElseThrow();
    SegmentRecord.Builder after = before.toBuilder();
    if (problem.isPresent() && !before.hasQuarantine()) {
      after.getQuarantineBuilder().setSinceMs(tx.now().toEpochMilli());
    }
    problem.ifPresentOrElse(
        reason -> after.getQuarantineBuilder().setReason(reason), after::clearQuarantine);
    if (!after.build().equals(before)) {
      tx.put(recordOf(table).setSegment(after));
      tx.raiseVersion(table.name(), before.getStartMs());
    }
  }

  /** Changes only a segment's {@code examined} marks, which no reader depends on. */
  public void markExamined(String file, List<String> marks) {
    TableSnapshot table = table();
    SegmentRecord.Builder segment = table.segment(file).orElseThrow().toBuilder();
    tx.put(recordOf(table).setSegment(segment.clearExamined().addAllExamined(marks)));
  }

  private TableSnapshot table() {
    return tx.table(tableName);
  }
}
