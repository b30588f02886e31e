package dev.cuvee.controller.api.console;

import dev.cuvee.proto.SegmentRecord;
import org.jspecify.annotations.Nullable;

/**
 * One segment, or several of one level taken together.
 *
 * @param name null for several
 * @param level empty for segments as they were loaded
 * @param span null if none of them has times
 */
record Block(
    @Nullable String name,
    String level,
    @Nullable Span span,
    int segments,
    long rows,
    long bytes,
    int quarantined) {
  private static final String COMPACTED = "(compacted)";

  static Block of(SegmentRecord segment) {
    return new Block(
        segment.getName(),
        levelOf(segment),
        segment.hasStartMs() ? Span.of(segment) : null,
        1,
        segment.getRows(),
        segment.getBytes(),
        segment.hasQuarantine() ? 1 : 0);
  }

  private static String levelOf(SegmentRecord segment) {
    return !segment.hasMerge() && segment.hasCompaction()
        ? COMPACTED
        : segment.getMerge().getLevel();
  }

  Block plus(Block other) {
    return new Block(
        null,
        level,
        span == null ? other.span : other.span == null ? span : span.with(other.span),
        segments + other.segments,
        rows + other.rows,
        bytes + other.bytes,
        quarantined + other.quarantined);
  }
}
