package dev.cuvee.format.merge;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.segment.MetricTotals;
import dev.cuvee.format.segment.SegmentSummary;
import java.util.Map;
import java.util.Objects;

/** Compares what was recorded of a segment with what its rows give when they are counted again. */
public final class Recount {
  private Recount() {}

  /** Sums of doubles may differ as in a merge, since spliced pages were added up one by one. */
  public static boolean agrees(SegmentSummary recorded, SegmentSummary counted) {
    Map<String, MetricTotals> totals = counted.ledger().metrics();
    if (recorded.rows() != counted.rows()
        || !Objects.equals(recorded.time(), counted.time())
        || !recorded.ledger().metrics().keySet().equals(totals.keySet())) {
      return false;
    }
    try {
      // The allowed error comes from the counted totals, since the recorded ones may be wrong.
      recorded
          .ledger()
          .metrics()
          .forEach(
              (name, claimed) ->
                  new MetricCheck(
                          name,
                          Objects.requireNonNull(totals.get(name)),
                          claimed,
                          counted.rows(),
                          line -> {})
                      .sameValues());
      return true;
    } catch (InvalidInputException differs) {
      return false;
    }
  }
}
