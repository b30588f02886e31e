package dev.cuvee.format.merge;

import static java.util.Objects.requireNonNullElse;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.segment.MetricTotals;
import java.math.BigDecimal;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares one metric's totals, before and after. Whole numbers and decimals must agree exactly. A
 * sum of n doubles may be off by n * 2^-51 times the sum of their absolute values, which is twice
 * the most that two orders of adding them can differ by.
 *
 * @param rows the number of input rows
 * @param receipt takes each figure that passes the check
 */
record MetricCheck(
    String column, MetricTotals in, MetricTotals out, long rows, Consumer<Receipt.Line> receipt) {
  private static final BigDecimal ERROR_PER_ROW = BigDecimal.valueOf(Math.scalb(1.0, -51));

  /** The smallest doubles have so few bits that their decimal form is off by more than that. */
  private static final BigDecimal LEAST_ERROR = BigDecimal.valueOf(Double.MIN_VALUE);

  /** Beyond this, some order of adding the values may overflow, and a ledger then has no sum. */
  private static final BigDecimal LARGEST_SAFE_MAGNITUDE = BigDecimal.valueOf(Double.MAX_VALUE / 2);

  /** Two estimates of one count may each be 2% off. */
  private static final double ESTIMATE_SLACK = 1.05;

  void sameValues() {
    sameMin();
    sameMax();
    sameSum();
    nulls(in.nulls() == out.nulls());
  }

  void sameSum() {
    BigDecimal magnitude = in.magnitudeOrZero();
    if (magnitude.compareTo(LARGEST_SAFE_MAGNITUDE) > 0) {
      return;
    }
    BigDecimal perRow =
        magnitude.signum() == 0 ? magnitude : magnitude.multiply(ERROR_PER_ROW).max(LEAST_ERROR);
    BigDecimal allowed = perRow.multiply(BigDecimal.valueOf(rows + 2));
    require(
        in.sum().subtract(out.sum()).abs().compareTo(allowed) <= 0,
        new Receipt.Line(
            column, "sum", in.sum(), out.sum(), ofDoubles() ? allowed.doubleValue() : null));
  }

  void sameMin() {
    minimum(compare(in.min(), out.min()) == 0);
  }

  void sameMax() {
    maximum(compare(in.max(), out.max()) == 0);
  }

  void minWithinRange() {
    minimum(compare(in.min(), out.min()) <= 0);
  }

  void maxWithinRange() {
    maximum(compare(out.max(), in.max()) <= 0);
  }

  /**
   * For the estimates of distinct counts. Uniting sketches cannot shrink the largest, nor add to
   * their total, in which a row without a sketch brings one value at most.
   */
  void unitedSketches() {
    double largestBefore = requireNonNullElse(in.max(), BigDecimal.ZERO).doubleValue();
    double largestAfter = requireNonNullElse(out.max(), BigDecimal.ZERO).doubleValue();
    maximum(largestAfter * ESTIMATE_SLACK >= largestBefore);
    BigDecimal most = in.sum().add(BigDecimal.valueOf(in.nulls()));
    require(
        out.sum().doubleValue() <= most.doubleValue() * ESTIMATE_SLACK,
        line("sum", most, out.sum()));
  }

  void nulls(boolean holds) {
    require(
        holds, line("null count", BigDecimal.valueOf(in.nulls()), BigDecimal.valueOf(out.nulls())));
  }

  private void minimum(boolean holds) {
    require(holds, line("minimum", in.min(), out.min()));
  }

  private void maximum(boolean holds) {
    require(holds, line("maximum", in.max(), out.max()));
  }

  private boolean ofDoubles() {
    return in.magnitude() != null;
  }

  private int compare(@Nullable BigDecimal first, @Nullable BigDecimal second) {
    if (first == null || second == null) {
      return first == null && second == null ? 0 : 1;
    }
    return ofDoubles()
        ? Double.compare(first.doubleValue(), second.doubleValue())
        : first.compareTo(second);
  }

  private Receipt.Line line(
      String figure, @Nullable BigDecimal before, @Nullable BigDecimal after) {
    return new Receipt.Line(column, figure, before, after, null);
  }

  private void require(boolean holds, Receipt.Line line) {
    if (!holds) {
      throw new InvalidInputException(
          "The merge's ledger does not add up: the %s of '%s' was %s and is now %s"
              .formatted(line.figure(), column, line.before(), line.after()));
    }
    receipt.accept(line);
  }
}
