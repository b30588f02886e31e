package dev.cuvee.format.segment;

import com.fasterxml.jackson.annotation.JsonGetter;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.time.TimeRange;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a segment's footer says about its rows.
 *
 * @param time null if the segment has no rows or its table has no time column
 * @param partitions by {@link Partitioning#key}, the one partition that holds all rows, if one does
 * @param folding older releases did not record it, so their rolled-up segments have {@link
 *     Folding#NONE} too
 * @param hasMicros whether the time column is a TIMESTAMP, and some row has a part of a millisecond
 */
public record SegmentSummary(
    @JsonProperty("ledger") Ledger ledger,
    @JsonProperty("time") @Nullable TimeRange time,
    @JsonProperty("partitions") Map<String, Integer> partitions,
    @JsonProperty("folding") Folding folding,
    @JsonProperty("hasMicros") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean hasMicros) {
  public SegmentSummary(Ledger ledger, @Nullable TimeRange time, Map<String, Integer> partitions) {
    this(ledger, time, partitions, Folding.NONE, false);
  }

  public SegmentSummary {
    partitions = Map.copyOf(partitions);
    folding = Objects.requireNonNullElse(folding, Folding.NONE);
  }

  /** Most segments are not folded. Leaving the key out keeps their records small. */
  @JsonGetter("folding")
  @Nullable Folding foldingIfAny() {
    return folding.equals(Folding.NONE) ? null : folding;
  }

  /**
   * Declared so that it does not inherit the component's key, which {@link #foldingIfAny} writes.
   */
  @Override
  public Folding folding() {
    return folding;
  }

  public long rows() {
    return ledger.rows();
  }
}
