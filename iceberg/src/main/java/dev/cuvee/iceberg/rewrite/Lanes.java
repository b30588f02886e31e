package dev.cuvee.iceberg.rewrite;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Shares sources among the cores. Each lane is a run of neighbours, so the lanes' rows are in order
 * when they are joined.
 */
final class Lanes {
  /** A smaller lane would cost more in short row groups than it saves in time. */
  private static final long SMALLEST_BYTES = 1 << 20;

  private Lanes() {}

  static List<List<RowSource>> of(List<RowSource> sources, int threads) {
    long total = sources.stream().mapToLong(RowSource::bytes).sum();
    long count = Math.max(1, Math.min(threads, total / SMALLEST_BYTES));
    Map<Long, List<RowSource>> lanes = new LinkedHashMap<>();
    long before = 0;
    for (RowSource source : sources) {
      lanes
          .computeIfAbsent(
              (before + source.bytes() / 2) * count / (total + 1), lane -> new ArrayList<>())
          .add(source);
      before += source.bytes();
    }
    return List.copyOf(lanes.values());
  }
}
