package dev.cuvee.controller.api.console;

import dev.cuvee.proto.MergeMark;
import dev.cuvee.proto.SegmentRecord;

/** A stretch of the timeline. Both ends are included. */
record Span(long firstMs, long lastMs) {
  /** A merged segment stands for its whole bucket, however its times were rounded. */
  static Span of(SegmentRecord segment) {
    MergeMark merge = segment.getMerge();
    return merge.getBucketStartMs() < merge.getBucketEndMs()
        ? new Span(merge.getBucketStartMs(), merge.getBucketEndMs() - 1)
        : new Span(segment.getStartMs(), segment.getEndMs());
  }

  Span with(Span other) {
    return new Span(Math.min(firstMs, other.firstMs), Math.max(lastMs, other.lastMs));
  }

  boolean overlaps(Span other) {
    return firstMs <= other.lastMs && other.firstMs <= lastMs;
  }
}
