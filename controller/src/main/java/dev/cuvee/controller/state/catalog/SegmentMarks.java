package dev.cuvee.controller.state.catalog;

import static dev.cuvee.controller.state.catalog.StoredRecords.recordOf;

import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRecordOrBuilder;
import java.util.Optional;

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

  /** Quarantines a segment for a problem, or without one releases it, if it is still live. */
  public void setQuarantine(String file, Optional<String> problem) {
    if (!table().isLive(file)) {
      return;
    }
    SegmentRecord.Builder segment = table().segment(file).orElseThrow().toBuilder();
    if (problem.isPresent() && !segment.hasQuarantine()) {
      segment.getQuarantineBuilder().setSinceMs(tx.now().toEpochMilli());
    }
    problem.ifPresentOrElse(
        reason -> segment.getQuarantineBuilder().setReason(reason), segment::clearQuarantine);
    put(segment.build());
  }

  /** Stores a segment's new marks. Readers and watermarks do not depend on {@code examined}. */
  public void put(SegmentRecord marked) {
    TableSnapshot table = table();
    SegmentRecord before = table.segment(marked.getFile()).orElseThrow();
    if (!marked.equals(before)) {
      tx.put(recordOf(table).setSegment(marked));
    }
    if (!withoutExamined(marked).equals(withoutExamined(before))) {
      tx.raiseVersion(table.name(), before.getStartMs());
    }
  }

  private static SegmentRecord withoutExamined(SegmentRecord segment) {
    return segment.toBuilder().clearExamined().build();
  }

  private TableSnapshot table() {
    return tx.table(tableName);
  }
}
