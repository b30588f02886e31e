package dev.cuvee.controller.state.catalog;

import com.google.common.collect.Range;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.TimeSpan;

/** Arithmetic on {@link TimeSpan}s. */
final class TimeSpans {
  private TimeSpans() {}

  static TimeSpan of(long firstMs, long lastMs) {
    return TimeSpan.newBuilder().setFirstMs(firstMs).setLastMs(lastMs).build();
  }

  /** The times that the segment's rows had before any rounding. */
  static TimeSpan of(SegmentRecord segment) {
    return of(segment.getStartMs(), Math.max(segment.getEndMs(), segment.getExpiryBasisMs()));
  }

  static TimeSpan join(TimeSpan one, TimeSpan other) {
    return of(
        Math.min(one.getFirstMs(), other.getFirstMs()),
        Math.max(one.getLastMs(), other.getLastMs()));
  }

  static Range<Long> range(TimeSpan span) {
    return Range.closed(span.getFirstMs(), span.getLastMs());
  }
}
