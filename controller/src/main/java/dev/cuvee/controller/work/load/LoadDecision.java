package dev.cuvee.controller.work.load;

import dev.cuvee.ingest.Origin;
import dev.cuvee.proto.LoadedFileRecord;
import org.jspecify.annotations.Nullable;

/**
 * What to do with one new segment.
 *
 * @param name the segment's name in the table; for a known file, the one that it got before
 * @param earlier the record of the same file, or of the version that this one replaces
 * @param note something that the user may not expect, or empty
 */
record LoadDecision(
    StoredSegment stored,
    Action action,
    String name,
    @Nullable LoadedFileRecord earlier,
    String note) {
  enum Action {
    ADDED,
    REPLACED,
    UNCHANGED,
    /** It is a target of an open replacement, and hidden until that ends. */
    STAGED,
    /** Its rows are past the retention, which has already removed rows of their time. */
    EXPIRED
  }

  /** Whether the earlier file had {@code key=value} folders, whose values the new segment lacks. */
  static boolean lacksPartitionOf(LoadedFileRecord earlier, StoredSegment stored) {
    Origin origin = stored.origin();
    return !origin.hasFixedName()
        && origin.partition().isEmpty()
        && !StoredSegment.originOf(earlier).partition().isEmpty();
  }

  /**
   * The URI to record for the file. That is the new one, unless it says less than the earlier one,
   * as the name of an upload usually does.
   */
  String uri() {
    Origin origin = stored.origin();
    if (earlier == null) {
      return origin.uri();
    }
    boolean samePartition = origin.partition().equals(StoredSegment.originOf(earlier).partition());
    boolean saysLess =
        origin.hasFixedName()
            || lacksPartitionOf(earlier, stored)
            || (origin.isUpload() && samePartition);
    return saysLess ? earlier.getUri() : origin.uri();
  }
}
