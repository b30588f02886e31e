package dev.cuvee.format.segment;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.HashMap;
import java.util.Map;

/** What a segment holds, counted from what was written: its rows and each metric's totals. */
public record Ledger(
    @JsonProperty("rows") long rows, @JsonProperty("metrics") Map<String, MetricTotals> metrics) {
  public static final Ledger EMPTY = new Ledger(0, Map.of());

  public Ledger {
    metrics = Map.copyOf(metrics);
  }

  public Ledger plus(Ledger other) {
    Map<String, MetricTotals> sums = new HashMap<>(metrics);
    other.metrics.forEach((name, totals) -> sums.merge(name, totals, MetricTotals::plus));
    return new Ledger(rows + other.rows, sums);
  }
}
