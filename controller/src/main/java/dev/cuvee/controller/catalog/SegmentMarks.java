package dev.cuvee.controller.catalog;

import static dev.cuvee.controller.catalog.StoredRecords.recordOf;

import dev.cuvee.proto.SegmentRecord;
import java.util.List;
import java.util.Optional;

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
