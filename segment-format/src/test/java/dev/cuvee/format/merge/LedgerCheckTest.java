package dev.cuvee.format.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Splitter;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.MetricTotals;
import dev.cuvee.format.time.TimeFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class LedgerCheckTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          CONCAT, SUM, LONG, 1 0 5 -, - 5 1 0, 0,
          CONCAT, SUM, LONG, 1 0 5 -, - 5 1, 0, 4 rows went in
          CONCAT, SUM, LONG, 1 0 5 -, - 5 1, 1, 4 rows went in
          CONCAT, SUM, LONG, 1 0 5 -, 0 5 1 0, 0, null count
          CONCAT, SUM, LONG, 1 0 5, 2 0 5, 0, sum
          ROLLUP, SUM, LONG, 1 0 5, 6 0, 1,
          ROLLUP, SUM, LONG, 1 0 5, 6, 1, 3 rows went in
          ROLLUP, SUM, LONG, 1 0 5, 7 0, 1, sum
          ROLLUP, SUM, LONG, - -, 0, 1, null count
          ROLLUP, SUM, DOUBLE, 0.1 0.2 0.3, 0.6, 2,
          ROLLUP, SUM, DOUBLE, 0.1 0.2 0.3, 0.60000001, 2, sum
          ROLLUP, SUM, DOUBLE, Infinity 1, Infinity, 1,
          ROLLUP, MIN, LONG, 1 3 5, 1 5, 1,
          ROLLUP, MIN, LONG, 1 3 5, 3 5, 1, minimum
          ROLLUP, MAX, LONG, 1 3 5, 0 5, 1, minimum
          ROLLUP, MAX, LONG, 1 3 5, 1 3, 1, maximum
          ROLLUP, COUNT, LONG, 1 3 5, 3, 2, $rows
          ROLLUP, AVG, DOUBLE, 1 3 5, 3, 2, $sum
          DEDUP, SUM, LONG, 1 1 5, 1 5, dropped 1,
          DEDUP, SUM, LONG, 1 1 5, 1 1, dropped 1, maximum
          DEDUP, SUM, LONG, 1 3 3 5, 1 3 5, dropped 1, sum
          CONCAT, SUM, LONG, 1 1 5, 1 5, dropped 1, 3 rows went in
          """)
  void acceptsOnlyOutputsThatFollow(
      MergeType type,
      Aggregation aggregation,
      DataType dataType,
      String in,
      String out,
      String missing,
      String complaint) {
    Schema schema =
        new Schema(
            "events",
            List.of(
                FieldSpec.dateTime("t", DataType.TIMESTAMP, TimeFormat.TIMESTAMP),
                FieldSpec.metric("m", dataType)));
    Metrics metrics = new Metrics(List.of(new Metric("m", MetricRule.of(aggregation), null)));
    MergeSpec spec =
        new MergeSpec(schema, "t", type, metrics, RowChanges.NONE, OutputLayout.ONE_SEGMENT);

    Throwable refusal =
        catchThrowable(
            () ->
                LedgerCheck.verify(
                    spec,
                    List.of(ledger(dataType, in)),
                    List.of(ledger(dataType, out)),
                    report(dataType, missing)));

    if (complaint == null) {
      assertThat(refusal).isNull();
    } else {
      assertThat(refusal).isInstanceOf(InvalidInputException.class).hasMessageContaining(complaint);
    }
  }

  private static MergeReport report(DataType type, String missing) {
    return missing.startsWith("dropped ")
        ? new MergeReport(0, ledger(type, missing.substring("dropped ".length())), Ledger.EMPTY)
        : MergeReport.folded(Long.parseLong(missing));
  }

  /** A dash is a null. */
  private static Ledger ledger(DataType type, String values) {
    ColumnVector vector = new ColumnVector(Column.of("m", type));
    for (String value : Splitter.on(' ').split(values)) {
      if (value.equals("-")) {
        vector.addNull();
      } else if (type == DataType.DOUBLE) {
        vector.addDouble(Double.parseDouble(value));
      } else {
        vector.addLong(Long.parseLong(value));
      }
    }
    return new Ledger(vector.rowCount(), Map.of("m", MetricTotals.of(vector)));
  }
}
