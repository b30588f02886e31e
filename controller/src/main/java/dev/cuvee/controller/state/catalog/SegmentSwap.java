package dev.cuvee.controller.state.catalog;

import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.Saving;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.TimeSpan;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * A change to a table's live segments.
 *
 * @param from live segments to hide
 * @param to new segments, whose files are already durable
 * @param subtask the subtask that made the change, or empty
 * @param receipt the check that the subtask's outputs passed, as JSON, or empty
 */
public record SegmentSwap(
    Cause cause, List<SegmentRecord> from, List<SegmentRecord> to, String subtask, String receipt) {

  /** Ingestion: adds segments, in place of others or of none. */
  public static SegmentSwap publish(List<SegmentRecord> replaced, List<SegmentRecord> added) {
    return new SegmentSwap(Cause.OVERWRITE, replaced, added, "", "");
  }

  /** A task or an outside writer: the same rows, or what it makes of them, in new files. */
  public static SegmentSwap replace(List<SegmentRecord> inputs, List<SegmentRecord> outputs) {
    return new SegmentSwap(Cause.REPLACE, inputs, outputs, "", "");
  }

  public static SegmentSwap delete(List<SegmentRecord> segments) {
    return new SegmentSwap(Cause.DELETE, segments, List.of(), "", "");
  }

  public static SegmentSwap expire(List<SegmentRecord> segments) {
    return new SegmentSwap(Cause.EXPIRE, segments, List.of(), "", "");
  }

  Saving saving() {
    return Saving.newBuilder()
        .setRows(decrease(SegmentRecord::getRows))
        .setBytes(decrease(SegmentRecord::getBytes))
        .build();
  }

  private long decrease(ToLongFunction<SegmentRecord> size) {
    return from.stream().mapToLong(size).sum() - to.stream().mapToLong(size).sum();
  }

  /** The times of the rows in {@code from}, before any rounding. Empty if they have no times. */
  Optional<TimeSpan> times() {
    return from.stream()
        .filter(SegmentRecord::hasStartMs)
        .map(TimeSpans::of)
        .reduce(TimeSpans::join);
  }

  /** How lineage entries and subtasks refer to segments. */
  public static List<SegmentRef> refs(List<SegmentRecord> segments) {
    return segments.stream()
        .map(s -> SegmentRef.newBuilder().setName(s.getName()).setFile(s.getFile()).build())
        .toList();
  }
}
