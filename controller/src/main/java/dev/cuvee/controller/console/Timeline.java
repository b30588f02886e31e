package dev.cuvee.controller.console;

import com.google.common.primitives.Longs;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The live segments that reach into a window of time. Where a level has too many to draw, those
 * that begin at about the same time are one block.
 */
record Timeline(List<Block> blocks) {
  static final int MOST_SINGLES_PER_LEVEL = 2_000;
  static final int COLUMNS = 600;

  static Timeline of(Collection<SegmentRecord> segments, Span window) {
    Map<String, List<SegmentRecord>> byLevel = new TreeMap<>();
    for (SegmentRecord segment : segments) {
      if (segment.hasStartMs() && Span.of(segment).overlaps(window)) {
        byLevel.computeIfAbsent(Block.levelOf(segment), level -> new ArrayList<>()).add(segment);
      }
    }
    return new Timeline(
        byLevel.values().stream().flatMap(level -> ofLevel(level).stream()).toList());
  }

  private static Collection<Block> ofLevel(List<SegmentRecord> segments) {
    if (segments.size() <= MOST_SINGLES_PER_LEVEL) {
      return segments.stream().map(Block::of).toList();
    }
    long[] starts = segments.stream().mapToLong(segment -> Span.of(segment).firstMs()).toArray();
    double columnMs = Math.max(1, ((double) Longs.max(starts) - Longs.min(starts)) / COLUMNS);
    // Widths of a power of two keep a column's members the same from one poll to the next.
    int shift = Math.getExponent(columnMs) + 1;
    Map<Long, Block> columns = new TreeMap<>();
    for (int i = 0; i < starts.length; i++) {
      columns.merge(starts[i] >> shift, Block.of(segments.get(i)), Block::plus);
    }
    return columns.values();
  }
}
