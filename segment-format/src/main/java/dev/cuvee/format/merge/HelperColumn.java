package dev.cuvee.format.merge;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.MetricTotals;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;

/**
 * A hidden column beside a metric, which lets a later rollup go on where an earlier one stopped. A
 * segment has it for all of its rows or lacks it; without it, each row is one loaded row.
 *
 * <p>Every count is the sum of a column in which a loaded row is 1: {@link #ROWS} for a {@code
 * count} metric, {@link #COUNT} for an average, where a null is 0, and {@link Metric#ONE} for
 * Druid's count.
 */
public enum HelperColumn {
  /** The number of loaded rows behind a count. */
  ROWS("$rows", DataType.LONG),
  /** The number of loaded values behind an average. */
  COUNT("$count", DataType.LONG),
  /** The sum of the loaded values behind an average. */
  SUM("$sum", DataType.DOUBLE),
  /** When a first or last value was seen, in epoch milliseconds, before any rounding. */
  TIME("$time", DataType.LONG);

  private final String suffix;
  private final DataType type;

  HelperColumn(String suffix, DataType type) {
    this.suffix = suffix;
    this.type = type;
  }

  public static List<HelperColumn> neededBy(Aggregation aggregation, Column metric) {
    return switch (aggregation) {
      case COUNT -> List.of(ROWS);
      case AVG -> metric.type() == DataType.BYTES ? List.of() : List.of(SUM, COUNT);
      case FIRST_WITH_TIME, LAST_WITH_TIME -> List.of(TIME);
      default -> List.of();
    };
  }

  /** Whether a merge added the column. No field's name can hold a {@code $}. */
  public static boolean isHidden(String column) {
    return column.contains("$");
  }

  public static boolean isBeside(String column, String metric) {
    return Arrays.stream(values()).anyMatch(helper -> column.equals(metric + helper.suffix));
  }

  /** Whether a rollup adds it up. The ledger then covers it. */
  public boolean isSummed() {
    return this != TIME;
  }

  /** Its totals in loaded rows, whose values of the metric have these totals. */
  MetricTotals totalsOfLoaded(long rows, MetricTotals values) {
    long count = this == ROWS ? rows : rows - values.nulls();
    return this == SUM ? values : new MetricTotals(0, BigDecimal.valueOf(count), null, null, null);
  }

  public Column beside(String metric) {
    return Column.of(metric + suffix, type);
  }
}
