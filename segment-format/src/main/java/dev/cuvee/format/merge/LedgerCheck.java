package dev.cuvee.format.merge;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.MetricTotals;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.text.DefaultValues;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks that the ledgers of a task's outputs follow from those of its inputs. Both methods throw
 * {@link InvalidInputException}, naming the first figure that is wrong.
 */
public final class LedgerCheck {
  private final List<Ledger> inputs;

  /** The outputs, and the rows that were dropped on the way. */
  private final List<Ledger> outputs;

  private final MergeReport report;
  private final long rows;
  private final long writtenRows;
  private final List<Receipt.Line> lines = new ArrayList<>();

  private LedgerCheck(List<Ledger> inputs, List<Ledger> outputs, MergeReport report) {
    this.inputs = inputs;
    this.outputs = Stream.concat(outputs.stream(), Stream.of(report.dropped())).toList();
    this.report = report;
    rows = rowsOf(inputs);
    writtenRows = rowsOf(outputs);
  }

  /** For the outputs of a merge. */
  public static Receipt verify(
      MergeSpec spec, List<Ledger> inputs, List<Ledger> outputs, MergeReport report) {
    if (report.leavesInputs(spec, rowsOf(inputs))) {
      return verifyUnchanged(inputs, outputs);
    }
    LedgerCheck check = new LedgerCheck(inputs, outputs, report);
    boolean wrote = check.writtenRows > 0;
    check.rowCounts(
        /* mayFold= */ spec.type() == MergeType.ROLLUP && wrote,
        /* mayDrop= */ spec.changes().filter() != null
            || (spec.type() == MergeType.DEDUP && wrote));
    SegmentSchema schema = spec.storedSchema();
    for (String metric : schema.metrics()) {
      if (!spec.erases(metric)) {
        check.metric(spec, schema.column(metric));
      }
    }
    Set<String> inInputs =
        inputs.stream()
            .flatMap(ledger -> ledger.metrics().keySet().stream())
            .collect(Collectors.toSet());
    KeptColumns.writtenBy(spec, inInputs).forEach(helper -> check.answer(spec, helper));
    return check.receipt(spec.type());
  }

  /** For outputs that must hold the inputs' rows, with every metric as it is stored. */
  public static Receipt verifyUnchanged(List<Ledger> inputs, List<Ledger> outputs) {
    LedgerCheck check = new LedgerCheck(inputs, outputs, MergeReport.NONE);
    check.rowCounts(/* mayFold= */ false, /* mayDrop= */ false);
    inputs.stream()
        .flatMap(ledger -> ledger.metrics().keySet().stream())
        .distinct()
        .sorted()
        .forEach(metric -> check.of(metric, stored(inputs, metric)).sameValues());
    return check.receipt(null);
  }

  private Receipt receipt(@Nullable MergeType type) {
    Ledger dropped = report.dropped();
    return new Receipt(
        type,
        rows,
        writtenRows,
        report.foldedRows(),
        dropped.rows(),
        dropped.rows() == 0 ? null : dropped,
        lines);
  }

  private static long rowsOf(List<Ledger> ledgers) {
    return ledgers.stream().mapToLong(Ledger::rows).sum();
  }

  private void rowCounts(boolean mayFold, boolean mayDrop) {
    long folded = report.foldedRows();
    long dropped = report.dropped().rows();
    if (folded < 0
        || dropped < 0
        || (folded > 0 && !mayFold)
        || (dropped > 0 && !mayDrop)
        || writtenRows + folded + dropped != rows) {
      throw new InvalidInputException(
          "The merge's ledger does not add up: %s rows went in, %s came out, %s were folded and %s were dropped"
              .formatted(rows, writtenRows, folded, dropped));
    }
  }

  private void metric(MergeSpec spec, Column column) {
    MetricTotals in = total(inputs, ledger -> held(spec, ledger, column));
    MetricTotals filled = report.filled().metrics().get(column.name());
    if (filled != null && spec.metrics().get(column.name()).source() != null) {
      in = in.plus(filled);
    }
    if (spec.type() == MergeType.ROLLUP) {
      rolledUp(spec, column, of(column.name(), in));
    } else {
      of(column.name(), in).sameValues();
    }
  }

  private void rolledUp(MergeSpec spec, Column column, MetricCheck check) {
    Aggregation aggregation = spec.metrics().get(column.name()).aggregation();
    for (HelperColumn kind : aggregation.helpers(column)) {
      if (kind != HelperColumn.TIME) {
        MetricTotals in = total(inputs, ledger -> heldHelper(spec, ledger, kind.beside(column)));
        of(kind.nameBeside(column.name()), in).sameSum();
        if (kind == HelperColumn.ROWS) {
          of(column.name(), in).sameSum();
          return;
        }
      }
    }
    long nullsBefore = check.in().nulls();
    long nullsAfter = check.out().nulls();
    boolean hadValues = nullsBefore < rows;
    check.nulls(hadValues == (nullsAfter < rowsOf(outputs)) && nullsAfter <= nullsBefore);
    switch (aggregation) {
      case SUM -> check.sameSum();
      case AVG -> {}
      case MIN -> {
        check.sameMin();
        check.maxWithinRange();
      }
      case MAX -> {
        check.sameMax();
        check.minWithinRange();
      }
      default -> {
        check.minWithinRange();
        check.maxWithinRange();
      }
    }
  }

  /** Checks a helper column that keeps answers. */
  private void answer(MergeSpec spec, Column helper) {
    MetricCheck check =
        of(helper.name(), total(inputs, ledger -> heldHelper(spec, ledger, helper)));
    switch (HelperColumn.of(helper.name()).orElseThrow()) {
      case MIN -> check.sameMin();
      case MAX -> check.sameMax();
      case DISTINCT -> check.unitedSketches();
      default -> check.sameSum();
    }
  }

  /** An input's totals of a metric. If it lacks the column, each row has the default value. */
  private static MetricTotals held(MergeSpec spec, Ledger ledger, Column column) {
    MetricTotals totals = ledger.metrics().get(column.name());
    if (totals != null) {
      return column.type() == DataType.DOUBLE ? totals.asDoubles(ledger.rows()) : totals;
    }
    ColumnVector filler = new ColumnVector(column);
    DefaultValues.add(spec.schema().field(column.name()).orElseThrow(), filler);
    return MetricTotals.of(filler).times(ledger.rows());
  }

  /** An input's totals of a helper. If it lacks the column, each row is one loaded row. */
  private static MetricTotals heldHelper(MergeSpec spec, Ledger ledger, Column helper) {
    if (ledger.metrics().containsKey(helper.name())) {
      return held(spec, ledger, helper);
    }
    Column metric =
        new Column(HelperColumn.ownerOf(helper.name()), helper.type(), false, helper.scale());
    return switch (HelperColumn.of(helper.name()).orElseThrow()) {
      case ROWS -> ofCount(ledger.rows());
      case COUNT, PERCENTILES -> ofCount(ledger.rows() - nulls(spec, ledger, metric.name()));
      case SUM, MIN, MAX -> held(spec, ledger, metric);
      case TIME, DISTINCT -> MetricTotals.ofNulls(ledger.rows());
    };
  }

  private static long nulls(MergeSpec spec, Ledger ledger, String metric) {
    return held(spec, ledger, Column.of(spec.schema().field(metric).orElseThrow())).nulls();
  }

  private static MetricTotals ofCount(long count) {
    return new MetricTotals(0, BigDecimal.valueOf(count), null, null, null);
  }

  private MetricCheck of(String column, MetricTotals in) {
    return new MetricCheck(column, in, stored(outputs, column), rows, lines::add);
  }

  private static MetricTotals stored(List<Ledger> ledgers, String column) {
    return total(
        ledgers,
        ledger -> ledger.metrics().getOrDefault(column, MetricTotals.ofNulls(ledger.rows())));
  }

  private static MetricTotals total(List<Ledger> ledgers, Function<Ledger, MetricTotals> line) {
    return ledgers.stream().map(line).reduce(MetricTotals.ofNulls(0), MetricTotals::plus);
  }
}
