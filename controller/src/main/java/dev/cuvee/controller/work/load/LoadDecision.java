package dev.cuvee.controller.work.load;

import dev.cuvee.ingest.Origin;
import dev.cuvee.proto.LoadedFileRecord;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of one arrival.
 *
 * @param name the segment's name in the table; for a known file, the one that it got before
 * @param earlier the record of the same file, or of the version that this one replaces
 * @param note something that the user may not expect, or empty
 */
public record LoadDecision(
    StoredSegment arrival,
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

  /** Such an arrival would give the earlier file's rows without their folders' values. */
  static boolean lacksPartitionOf(LoadedFileRecord earlier, StoredSegment arrival) {
    Origin origin = arrival.origin();
    return !origin.hasFixedName()
        && origin.partition().isEmpty()
        && !LoadPlanner.originOf(earlier).partition().isEmpty();
  }

  /**
   * Where the table records the file. A record follows its file to a new path. It keeps its path
   * when the arrival says less about the file, as an upload does that names no new partition.
   */
  String uri() {
    Origin origin = arrival.origin();
    if (earlier == null) {
      return origin.uri();
    }
    boolean samePartition = origin.partition().equals(LoadPlanner.originOf(earlier).partition());
    boolean saysLess =
        origin.hasFixedName()
            || lacksPartitionOf(earlier, arrival)
            || (origin.isUpload() && samePartition);
    return saysLess ? earlier.getUri() : origin.uri();
  }
}
