package dev.cuvee.controller.advice.health;

import dev.cuvee.format.time.Interval;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ill-sized segments of one time range.
 *
 * @param interval null if the table has no time column
 */
record Finding(Problem problem, @Nullable Interval interval, long segments, long rows, long bytes) {
  enum Problem {
    TOO_SMALL,
    TOO_LARGE
  }

  static Finding of(Problem problem, @Nullable Interval interval, List<SegmentRecord> segments) {
    return new Finding(
        problem,
        interval,
        segments.size(),
        segments.stream().mapToLong(SegmentRecord::getRows).sum(),
        segments.stream().mapToLong(SegmentRecord::getBytes).sum());
  }

  Finding plus(Finding later) {
    return new Finding(
        problem,
        interval == null || later.interval == null ? null : interval.span(later.interval),
        segments + later.segments,
        rows + later.rows,
        bytes + later.bytes);
  }
}
