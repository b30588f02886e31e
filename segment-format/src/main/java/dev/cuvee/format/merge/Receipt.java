package dev.cuvee.format.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.segment.Ledger;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@link LedgerCheck} found to hold. The input rows are the sum of the other three counts.
 *
 * @param mergeType null if the rows had to stay as they were
 * @param dropped the totals of the dropped rows; null if there were none
 */
public record Receipt(
    @JsonProperty("mergeType") @Nullable MergeType mergeType,
    @JsonProperty("inputRows") long inputRows,
    @JsonProperty("outputRows") long outputRows,
    @JsonProperty("foldedRows") long foldedRows,
    @JsonProperty("droppedRows") long droppedRows,
    @JsonProperty("dropped") @Nullable Ledger dropped,
    @JsonProperty("lines") List<Line> lines) {

  public Receipt {
    lines = List.copyOf(lines);
  }

  /**
   * One figure of one metric. A minimum or maximum is null where there is no value.
   *
   * @param after of the outputs together with the dropped rows
   * @param allowedError how far a sum of doubles was allowed to be off; null for all else
   */
  public record Line(
      @JsonProperty("column") String column,
      @JsonProperty("figure") String figure,
      @JsonProperty("before") @Nullable BigDecimal before,
      @JsonProperty("after") @Nullable BigDecimal after,
      @JsonProperty("allowedError") @Nullable Double allowedError) {}
}
