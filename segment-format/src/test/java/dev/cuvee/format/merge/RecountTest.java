package dev.cuvee.format.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.MetricTotals;
import dev.cuvee.format.segment.SegmentSummary;
import java.math.BigDecimal;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class RecountTest {
  @Test
  void doublesMayBeAddedInAnotherOrderButMustBeTheSame() {
    SegmentSummary counted = summary("0.6000000000000001");

    assertThat(Recount.agrees(summary("0.6"), counted)).isTrue();
    assertThat(Recount.agrees(summary("0.6000001"), counted)).isFalse();
  }

  /** Of the values 0.1, 0.2 and 0.3. */
  private static SegmentSummary summary(String sum) {
    BigDecimal total = new BigDecimal(sum);
    MetricTotals totals =
        new MetricTotals(0, total, new BigDecimal("0.1"), new BigDecimal("0.3"), total);
    return new SegmentSummary(new Ledger(3, Map.of("m", totals)), null, Map.of());
  }
}
