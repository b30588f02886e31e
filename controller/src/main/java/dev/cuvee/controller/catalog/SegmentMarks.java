package dev.cuvee.controller.catalog;

import static dev.cuvee.controller.catalog.StoredRecords.recordOf;

import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRecordOrBuilder;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Changes what is noted on a segment, while its file and its rows stay as they are. */
public final class SegmentMarks {
  /** The key of the custom metadata that keeps a segment from planned merges. */
  public static final String OPT_OUT = "shouldNotMerge";

  private final Transaction tx;
  private final String tableName;

  public SegmentMarks(Transaction tx, String tableName) {
    this.tx = tx;
    this.tableName = tableName;
  }

  public static boolean isOptedOut(SegmentRecordOrBuilder segment) {
    return Boolean.parseBoolean(segment.getCustomOrDefault(OPT_OUT, ""));
  }

  public static void setOptedOut(SegmentRecord.Builder segment, boolean optedOut) {
    if (optedOut) {
      segment.putCustom(OPT_OUT, "true");
    } else {
      segment.removeCustom(OPT_OUT);
    }
  }

  /** Keeps a segment from planned merges, or hands it back to them, if it is still live. */
  public void setOptedOut(String file, boolean optedOut) {
    changeForPlanners(file, segment -> setOptedOut(segment, optedOut));
  }

  /** Quarantines a segment for a problem, or without one releases it, if it is still live. */
  public void setQuarantine(String file, Optional<String> problem) {
    changeForPlanners(
        file,
        segment -> {
          if (problem.isPresent() && !segment.hasQuarantine()) {
            segment.getQuarantineBuilder().setSinceMs(tx.now().toEpochMilli());
          }
          problem.ifPresentOrElse(
              reason -> segment.getQuarantineBuilder().setReason(reason), segment::clearQuarantine);
        });
  }

  private void changeForPlanners(String file, Consumer<SegmentRecord.Builder> change) {
    TableSnapshot table = table();
    if (!table.isLive(file)) {
      return;
    }
    SegmentRecord before = table.segment(file).orElseThrow();
    SegmentRecord.Builder after = before.toBuilder();
    change.accept(after);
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
