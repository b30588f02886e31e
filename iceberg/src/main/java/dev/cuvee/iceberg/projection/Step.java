package dev.cuvee.iceberg.projection;

import dev.cuvee.proto.SegmentRecord;
import java.util.List;

/**
 * What one snapshot changes.
 *
 * @param operation Iceberg's name for the kind of change
 * @param version the snapshot has only files that the table had at this version or later
 */
record Step(
    String operation,
    long version,
    long timeMs,
    List<SegmentRecord> added,
    List<SegmentRecord> removed) {
  boolean isEmpty() {
    return added.isEmpty() && removed.isEmpty();
  }
}
