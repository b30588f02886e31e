package dev.cuvee.controller.state.catalog;

import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRecordOrBuilder;
import java.util.Optional;

/** Changes what is noted on a segment, while its file and its rows stay as they are. */
public final class SegmentMarks extends TableWriter {
  /** The key of the custom metadata that keeps a segment from planned merges. */
  public static final String OPT_OUT = "shouldNotMerge";

  public SegmentMarks(Transaction tx, String tableName) {
    super(tx, tableName);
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

  /** Quarantines a live segment if there is a problem, and otherwise releases it. */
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

  /**
   * Stores a segment's new marks. That raises the table's version, unless only {@code examined} has
   * changed, which neither readers nor watermarks depend on.
   */
  public void put(SegmentRecord marked) {
    TableSnapshot table = table();
    SegmentRecord before = table.segment(marked.getFile()).orElseThrow();
    if (!marked.equals(before)) {
      tx.put(record().setSegment(marked));
    }
    if (!withoutExamined(marked).equals(withoutExamined(before))) {
      tx.raiseVersion(table.name(), before.getStartMs());
    }
  }

  private static SegmentRecord withoutExamined(SegmentRecord segment) {
    return segment.toBuilder().clearExamined().build();
  }
}
