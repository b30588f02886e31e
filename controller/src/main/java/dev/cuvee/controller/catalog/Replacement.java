package dev.cuvee.controller.catalog;

import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import java.util.List;

/**
 * A change to a table's live segments.
 *
 * @param from live segments to hide
 * @param to new segments, whose files are already durable
 * @param subtask the subtask that made the change, or empty
 * @param receipt the check that the subtask's outputs passed, as JSON, or empty
 */
public record Replacement(
    Cause cause, List<SegmentRecord> from, List<SegmentRecord> to, String subtask, String receipt) {

  /** Ingestion: adds segments, in place of others or of none. */
  public static Replacement publish(List<SegmentRecord> replaced, List<SegmentRecord> added) {
    return new Replacement(Cause.OVERWRITE, replaced, added, "", "");
  }

  public static Replacement delete(List<SegmentRecord> segments) {
    return new Replacement(Cause.DELETE, segments, List.of(), "", "");
  }

  public static Replacement expire(List<SegmentRecord> segments) {
    return new Replacement(Cause.EXPIRE, segments, List.of(), "", "");
  }

  /** How lineage entries and subtasks refer to segments. */
  public static List<SegmentRef> refs(List<SegmentRecord> segments) {
    return segments.stream()
        .map(s -> SegmentRef.newBuilder().setName(s.getName()).setFile(s.getFile()).build())
        .toList();
  }
}
