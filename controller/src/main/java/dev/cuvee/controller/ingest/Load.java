package dev.cuvee.controller.ingest;

import dev.cuvee.proto.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of one arrival.
 *
 * @param name the segment's name in the table; for a known file, the one that it got before
 * @param earlier the record of the same file, or of the version that this one replaces
 * @param note something that the user may not expect, or empty
 */
record Load(
    Arrival arrival, Action action, String name, @Nullable SourceRecord earlier, String note) {
  enum Action {
    ADDED,
    REPLACED,
    UNCHANGED,
    /** It is a target of an open replacement, and hidden until that ends. */
    STAGED,
    /** Its rows are past the retention, which has already removed rows of their time. */
    EXPIRED
  }
}
