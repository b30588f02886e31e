package dev.cuvee.format.segment;

import dev.cuvee.format.time.TimeRange;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a segment's footer says about its rows. {@link dev.cuvee.format.Json} reads and writes it.
 *
 * @param time null if the segment has no rows or its table has no time column
 * @param partitions by {@link Partitioning#key}, the one partition that holds all rows, if one does
 */
public record SegmentSummary(
    Ledger ledger, @Nullable TimeRange time, Map<String, Integer> partitions) {

  public SegmentSummary {
    partitions = Map.copyOf(partitions);
  }

  public long rows() {
    return ledger.rows();
  }
}
