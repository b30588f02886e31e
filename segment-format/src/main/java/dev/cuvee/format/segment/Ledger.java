package dev.cuvee.format.segment;

import java.util.Map;

/** What a segment holds, counted from what was written: its rows and each metric's totals. */
public record Ledger(long rows, Map<String, MetricTotals> metrics) {
  public Ledger {
    metrics = Map.copyOf(metrics);
  }
}
