package dev.cuvee.controller.api.console;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.primitives.Longs;
import dev.cuvee.proto.SegmentRecord;
import java.util.Collection;
import java.util.LinkedHashMap;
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
    Map<String, List<Block>> byLevel =
        segments.stream()
            .filter(segment -> segment.hasStartMs() && Span.of(segment).overlaps(window))
            .map(Block::of)
            .collect(groupingBy(Block::level, TreeMap::new, toList()));
    return new Timeline(
        byLevel.values().stream().flatMap(level -> mergeIntoColumns(level).stream()).toList());
  }

  private static Collection<Block> mergeIntoColumns(List<Block> singles) {
    if (singles.size() <= MOST_SINGLES_PER_LEVEL) {
      return singles;
    }
    long[] starts =
        singles.stream().mapToLong(one -> requireNonNull(one.span()).firstMs()).toArray();
    double columnMs = Math.max(1, ((double) Longs.max(starts) - Longs.min(starts)) / COLUMNS);
    // Widths of a power of two keep a column's members the same from one poll to the next.
    int shift = Math.getExponent(columnMs) + 1;
    Map<Long, Block> columns = new LinkedHashMap<>();
    for (int i = 0; i < starts.length; i++) {
      columns.merge(starts[i] >> shift, singles.get(i), Block::plus);
    }
    return columns.values();
  }
}
