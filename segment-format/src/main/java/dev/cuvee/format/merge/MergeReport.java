package dev.cuvee.format.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.segment.Ledger;

/**
 * What a merge says of the values that are in only its input or only its output.
 *
 * @param foldedRows the rows that a rollup folded into others
 * @param dropped the rows that a filter or a dedup dropped
 * @param filled the values that metrics took from their {@link Metric#source sources}. It has no
 *     rows, and each value takes one from its metric's null count
 */
public record MergeReport(
    @JsonProperty("foldedRows") long foldedRows,
    @JsonProperty("dropped") Ledger dropped,
    @JsonProperty("filled") Ledger filled) {
  public static final MergeReport NONE = folded(0);

  public static MergeReport folded(long rows) {
    return new MergeReport(rows, Ledger.EMPTY, Ledger.EMPTY);
  }

  /** Whether the filter kept no row, and copies of the inputs are therefore the outputs. */
  public boolean leavesInputs(MergeSpec spec, long inputRows) {
    return spec.changes().keepsInputsIfEmpty() && dropped.rows() == inputRows;
  }

  /** The report of a merge that ran in parts is the sum of theirs. */
  public MergeReport plus(MergeReport other) {
    return new MergeReport(
        foldedRows + other.foldedRows, dropped.plus(other.dropped), filled.plus(other.filled));
  }
}
