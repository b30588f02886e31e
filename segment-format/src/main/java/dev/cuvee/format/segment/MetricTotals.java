package dev.cuvee.format.segment;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.column.ColumnVector;
import java.math.BigDecimal;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One metric's line in a ledger. A BYTES metric has only its null count.
 *
 * @param sum exact, unless the metric is DOUBLE
 * @param min null if there is no value
 * @param magnitude for a DOUBLE metric, the sum of absolute values, which bounds the sum's error
 */
public record MetricTotals(
    @JsonProperty("nulls") long nulls,
    @JsonProperty("sum") BigDecimal sum,
    @JsonProperty("min") @Nullable BigDecimal min,
    @JsonProperty("max") @Nullable BigDecimal max,
    @JsonProperty("magnitude") @Nullable BigDecimal magnitude) {

  /** Stands for infinity, which neither JSON nor BigDecimal has, and reads as it into a double. */
  private static final BigDecimal INFINITY = new BigDecimal("1E+999");

  public static MetricTotals ofNulls(long count) {
    return new MetricTotals(count, BigDecimal.ZERO, null, null, null);
  }

  public static MetricTotals of(ColumnVector metric) {
    if (metric.nullCount() == metric.rowCount()) {
      return ofNulls(metric.nullCount());
    }
    return switch (metric.column().type()) {
      case FLOAT, DOUBLE -> ofDoubles(metric);
      case BIG_DECIMAL -> ofDecimals(metric);
      case BYTES -> ofNulls(metric.nullCount());
      default -> ofLongs(metric);
    };
  }

  private static MetricTotals ofLongs(ColumnVector metric) {
    long[] values = metric.values();
    boolean hasNulls = metric.nullCount() > 0;
    // The halves are added apart, so that no total overflows.
    long high = 0;
    long low = 0;
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int row = 0, rows = metric.rowCount(); row < rows; row++) {
      if (!hasNulls || !metric.isNull(row)) {
        long value = values[row];
        high += value >> 32;
        low += value & 0xffffffffL;
        min = Math.min(min, value);
        max = Math.max(max, value);
      }
    }
    BigDecimal sum =
        BigDecimal.valueOf(high)
            .multiply(BigDecimal.valueOf(1L << 32))
            .add(BigDecimal.valueOf(low));
    return new MetricTotals(
        metric.nullCount(), sum, BigDecimal.valueOf(min), BigDecimal.valueOf(max), null);
  }

  private static MetricTotals ofDoubles(ColumnVector metric) {
    boolean hasNulls = metric.nullCount() > 0;
    double sum = 0;
    double magnitude = 0;
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    for (int row = 0, rows = metric.rowCount(); row < rows; row++) {
      if (!hasNulls || !metric.isNull(row)) {
        double value = metric.getDouble(row);
        sum += value;
        magnitude += Math.abs(value);
        min = Math.min(min, value);
        max = Math.max(max, value);
      }
    }
    return new MetricTotals(
        metric.nullCount(),
        Double.isFinite(sum) ? decimal(sum) : BigDecimal.ZERO,
        decimal(min),
        decimal(max),
        decimal(magnitude));
  }

  private static BigDecimal decimal(double value) {
    if (Double.isInfinite(value)) {
      return value > 0 ? INFINITY : INFINITY.negate();
    }
    return BigDecimal.valueOf(value);
  }

  private static MetricTotals ofDecimals(ColumnVector metric) {
    MetricTotals totals = ofNulls(metric.nullCount());
    for (int row = 0; row < metric.rowCount(); row++) {
      if (!metric.isNull(row)) {
        BigDecimal value = metric.getDecimal(row);
        totals = totals.plus(new MetricTotals(0, value, value, value, null));
      }
    }
    return totals;
  }

  public MetricTotals plus(MetricTotals other) {
    return new MetricTotals(
        nulls + other.nulls,
        sum.add(other.sum),
        either(min, other.min, BigDecimal::min),
        either(max, other.max, BigDecimal::max),
        // Infinity plus a fraction would have more digits than a JSON reader takes.
        either(magnitude, other.magnitude, (mine, theirs) -> INFINITY.min(mine.add(theirs))));
  }

  /** The totals of as many copies of these rows. */
  public MetricTotals times(long copies) {
    if (copies == 0) {
      return ofNulls(0);
    }
    BigDecimal factor = BigDecimal.valueOf(copies);
    return new MetricTotals(
        nulls * copies,
        sum.multiply(factor),
        min,
        max,
        magnitude == null ? null : magnitude.multiply(factor));
  }

  /** The totals of these rows when read as doubles. Whole numbers' range bounds their magnitude. */
  public MetricTotals asDoubles(long rows) {
    if (magnitude != null || min == null || max == null) {
      return this;
    }
    return new MetricTotals(
        nulls, sum, min, max, min.abs().max(max.abs()).multiply(BigDecimal.valueOf(rows)));
  }

  public BigDecimal magnitudeOrZero() {
    return magnitude == null ? BigDecimal.ZERO : magnitude;
  }

  private static @Nullable BigDecimal either(
      @Nullable BigDecimal first, @Nullable BigDecimal second, BinaryOperator<BigDecimal> both) {
    if (first == null || second == null) {
      return first == null ? second : first;
    }
    return both.apply(first, second);
  }
}
