package dev.cuvee.format.merge;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.MetricTotals;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.text.DefaultValues;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks that the ledgers of a merge's outputs follow from those of its inputs. Whole numbers and
 * decimals must agree exactly. A sum of n doubles may be off by n * 2^-51 times the sum of their
 * absolute values, which is twice the most that two orders of adding them can differ by.
 */
public final class LedgerCheck {
  private static final BigDecimal ERROR_PER_ROW = BigDecimal.valueOf(Math.scalb(1.0, -51));

  /** The smallest doubles have so few bits that their decimal form is off by more than that. */
  private static final BigDecimal LEAST_ERROR = BigDecimal.valueOf(Double.MIN_VALUE);

  /** Beyond this, some order of adding the values may overflow, and a ledger then has no sum. */
  private static final BigDecimal LARGEST_SAFE_MAGNITUDE = BigDecimal.valueOf(Double.MAX_VALUE / 2);

  private final MergeSpec spec;
  private final List<Ledger> inputs;

  /** The outputs, and the rows that were dropped on the way. */
  private final List<Ledger> outputs;

  private final MergeReport report;
  private final long rows;

  private LedgerCheck(
      MergeSpec spec, List<Ledger> inputs, List<Ledger> outputs, MergeReport report) {
    this.spec = spec;
    this.inputs = inputs;
    this.outputs = Stream.concat(outputs.stream(), Stream.of(report.dropped())).toList();
    this.report = report;
    this.rows = rowsOf(inputs);
  }

  /** Throws {@link InvalidInputException}, naming the first figure that does not follow. */
  public static void verify(
      MergeSpec spec, List<Ledger> inputs, List<Ledger> outputs, MergeReport report) {
    LedgerCheck check = new LedgerCheck(spec, inputs, outputs, report);
    check.rowCounts(rowsOf(outputs));
    SegmentSchema schema = spec.storedSchema();
    for (String metric : schema.metrics()) {
      if (!spec.erased().contains(metric)) {
        check.metric(schema.column(metric));
      }
    }
  }

  private static long rowsOf(List<Ledger> ledgers) {
    return ledgers.stream().mapToLong(Ledger::rows).sum();
  }

  private void rowCounts(long written) {
    long folded = report.foldedRows();
    long dropped = report.dropped().rows();
    boolean mayFold = spec.type() == MergeType.ROLLUP && written > 0;
    boolean mayDrop =
        spec.reshaping().filter() != null || (spec.type() == MergeType.DEDUP && written > 0);
    if (folded < 0
        || dropped < 0
        || (folded > 0 && !mayFold)
        || (dropped > 0 && !mayDrop)
        || written + folded + dropped != rows) {
      throw new InvalidInputException(
          "The merge's ledger does not add up: %s rows went in, %s came out, %s were folded and %s were dropped"
              .formatted(rows, written, folded, dropped));
    }
  }

  private void metric(Column column) {
    MetricTotals in = total(inputs, ledger -> held(ledger, column));
    MetricTotals filled = report.filled().metrics().get(column.name());
    if (filled != null && spec.reshaping().sources().containsKey(column.name())) {
      in = in.plus(filled);
    }
    Line line = new Line(column, in, written(column));
    if (spec.type() == MergeType.ROLLUP) {
      rolledUp(line);
      return;
    }
    line.sameMin();
    line.sameMax();
    line.sameSum();
    line.require(line.in.nulls() == line.out.nulls(), "null count", MetricTotals::nulls);
  }

  private void rolledUp(Line line) {
    Column column = line.column;
    Aggregation aggregation = spec.rule(column.name()).aggregation();
    for (HelperColumn kind : HelperColumn.neededBy(aggregation, column)) {
      if (kind != HelperColumn.TIME) {
        Column helper = kind.beside(column.name());
        MetricTotals in = total(inputs, ledger -> heldHelper(ledger, kind, column));
        new Line(helper, in, written(helper)).sameSum();
        if (kind == HelperColumn.ROWS) {
          new Line(column, in, line.out).sameSum();
          return;
        }
      }
    }
    boolean hadValues = line.in.nulls() < rows;
    line.require(
        hadValues == (line.out.nulls() < rowsOf(outputs)) && line.out.nulls() <= line.in.nulls(),
        "null count",
        MetricTotals::nulls);
    switch (aggregation) {
      case SUM -> line.sameSum();
      case MIN -> line.sameMin();
      case MAX -> line.sameMax();
      default -> {}
    }
    if (aggregation != Aggregation.SUM && aggregation != Aggregation.AVG) {
      line.withinInputRange();
    }
  }

  /** What an input adds for a metric. One that lacks it is read as full of its default. */
  private MetricTotals held(Ledger ledger, Column column) {
    MetricTotals totals = ledger.metrics().get(column.name());
    if (totals != null) {
      return column.type() == DataType.DOUBLE ? totals.asDoubles(ledger.rows()) : totals;
    }
    ColumnVector filler = new ColumnVector(column);
    DefaultValues.add(spec.schema().field(column.name()).orElseThrow(), filler);
    return MetricTotals.of(filler).times(ledger.rows());
  }

  private MetricTotals heldHelper(Ledger ledger, HelperColumn kind, Column metric) {
    MetricTotals totals = ledger.metrics().get(kind.beside(metric.name()).name());
    if (totals != null) {
      return totals;
    }
    MetricTotals values = held(ledger, metric);
    long count = ledger.rows() - (kind == HelperColumn.ROWS ? 0 : values.nulls());
    return kind == HelperColumn.SUM
        ? values
        : new MetricTotals(0, BigDecimal.valueOf(count), null, null, null);
  }

  private MetricTotals written(Column column) {
    return total(
        outputs,
        ledger ->
            ledger.metrics().getOrDefault(column.name(), MetricTotals.ofNulls(ledger.rows())));
  }

  private static MetricTotals total(List<Ledger> ledgers, Function<Ledger, MetricTotals> line) {
    return ledgers.stream().map(line).reduce(MetricTotals.ofNulls(0), MetricTotals::plus);
  }

  /** One column's totals, before and after. */
  private final class Line {
    final Column column;
    final MetricTotals in;
    final MetricTotals out;

    Line(Column column, MetricTotals in, MetricTotals out) {
      this.column = column;
      this.in = in;
      this.out = out;
    }

    void sameSum() {
      BigDecimal magnitude = in.magnitudeOrZero();
      if (magnitude.compareTo(LARGEST_SAFE_MAGNITUDE) > 0) {
        return;
      }
      BigDecimal perRow =
          magnitude.signum() == 0 ? magnitude : magnitude.multiply(ERROR_PER_ROW).max(LEAST_ERROR);
      BigDecimal allowed = perRow.multiply(BigDecimal.valueOf(rows + 2));
      require(in.sum().subtract(out.sum()).abs().compareTo(allowed) <= 0, "sum", MetricTotals::sum);
    }

    void sameMin() {
      require(compare(in.min(), out.min()) == 0, "minimum", MetricTotals::min);
    }

    void sameMax() {
      require(compare(in.max(), out.max()) == 0, "maximum", MetricTotals::max);
    }

    void withinInputRange() {
      require(compare(in.min(), out.min()) <= 0, "minimum", MetricTotals::min);
      require(compare(out.max(), in.max()) <= 0, "maximum", MetricTotals::max);
    }

    private int compare(@Nullable BigDecimal first, @Nullable BigDecimal second) {
      if (first == null || second == null) {
        return first == null && second == null ? 0 : 1;
      }
      return column.type() == DataType.DOUBLE
          ? Double.compare(first.doubleValue(), second.doubleValue())
          : first.compareTo(second);
    }

    void require(boolean holds, String figure, Function<MetricTotals, @Nullable Object> value) {
      if (!holds) {
        throw new InvalidInputException(
            "The merge's ledger does not add up: the %s of '%s' was %s and is now %s"
                .formatted(figure, column.name(), value.apply(in), value.apply(out)));
      }
    }
  }
}
