package dev.cuvee.format.merge;

import dev.cuvee.format.segment.Ledger;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@link LedgerCheck} found to hold. The input rows are the sum of the other three counts.
 * {@link dev.cuvee.format.Json} reads and writes it.
 *
 * @param mergeType null if the rows had to stay as they were
 * @param dropped the totals of the dropped rows; null if there were none
 */
public record Receipt(
    @Nullable MergeType mergeType,
    long inputRows,
    long outputRows,
    long foldedRows,
    long droppedRows,
    @Nullable Ledger dropped,
    List<Line> lines) {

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
      String column,
      String figure,
      @Nullable BigDecimal before,
      @Nullable BigDecimal after,
      @Nullable Double allowedError) {}
}
