package dev.cuvee.broker.snapshot;

import static dev.cuvee.broker.syntax.SqlText.literal;

import dev.cuvee.broker.view.TableTime;
import dev.cuvee.broker.view.TableView;
import dev.cuvee.broker.view.TableView.Meaning;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.DefaultValues;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A schema's fields in DuckDB's terms, in the alphabetical order that Pinot gives {@code *}. */
final class VisibleColumns {
  private VisibleColumns() {}

  static List<TableView.Column> of(TableConfig table, Metrics metrics) {
    return table.schema().fields().stream()
        .sorted(Comparator.comparing(FieldSpec::name))
        .map(field -> column(field, table, metrics))
        .toList();
  }

  static @Nullable TableTime time(TableConfig table) {
    TimeColumn time = table.segmentSchema().time();
    return time == null
        ? null
        : new TableTime(
            time.name(), valueType(table.segmentSchema().column(time.name())), time.format());
  }

  /** A table that keeps answers has its own rules for averages, and first and last values. */
  private static Meaning meaning(Metric metric, boolean isBytes, boolean keepsAnswers) {
    if (metric.countsRows()) {
      return Meaning.ROW_COUNT;
    }
    return switch (metric.aggregation()) {
      case AVG -> keepsAnswers && !isBytes ? Meaning.PLAIN : Meaning.AVERAGE;
      case FIRST_WITH_TIME, LAST_WITH_TIME -> keepsAnswers ? Meaning.PLAIN : Meaning.FIRST_OR_LAST;
      default -> Meaning.PLAIN;
    };
  }

  private static TableView.Column column(FieldSpec field, TableConfig table, Metrics metrics) {
    Metric metric = metrics.get(field.name());
    Meaning meaning =
        meaning(metric, field.dataType() == DataType.BYTES, metrics.answers() != null);
    Column stored = table.segmentSchema().column(field.name());
    if (metric.aggregation() == Aggregation.COUNT) {
      // The column itself holds whatever was loaded, until a rollup counts the rows.
      Column rows = HelperColumn.ROWS.beside(stored);
      return new TableView.Column(field.name(), rows.name(), valueType(rows), "NULL", meaning);
    }
    String type = valueType(stored);
    ColumnVector fill = new ColumnVector(stored);
    DefaultValues.add(field, fill);
    String value = fill.isNull(0) ? "NULL" : "CAST(" + firstValue(fill) + " AS " + type + ")";
    return stored.multiValue()
        ? new TableView.Column(
            field.name(), type + "[]", fill.isNull(0) ? value : "[" + value + "]")
        : new TableView.Column(field.name(), field.name(), type, value, meaning);
  }

  static String valueType(Column column) {
    return switch (column.type()) {
      case INT -> "INTEGER";
      case LONG -> "BIGINT";
      case FLOAT -> "FLOAT";
      case DOUBLE -> "DOUBLE";
      case BIG_DECIMAL -> "DECIMAL(" + FieldSpec.DECIMAL_PRECISION + ", " + column.scale() + ")";
      case BOOLEAN -> "BOOLEAN";
      case TIMESTAMP -> "TIMESTAMPTZ";
      case DATE -> "DATE";
      case STRING -> "VARCHAR";
      case JSON -> "JSON";
      case BYTES -> "BLOB";
    };
  }

  private static String firstValue(ColumnVector vector) {
    return switch (vector.column().type()) {
      case INT, LONG, BOOLEAN -> literal(Long.toString(vector.values()[0]));
      case FLOAT, DOUBLE -> literal(Double.toString(vector.getDouble(0)));
      case BIG_DECIMAL -> literal(vector.getDecimal(0).toPlainString());
      case TIMESTAMP -> "make_timestamptz(" + vector.values()[0] + ")";
      case DATE -> literal(vector.getText(0));
      case STRING, JSON -> literal(vector.getString(0));
      case BYTES -> "unhex('" + HexFormat.of().formatHex(vector.getBytes(0)) + "')";
    };
  }
}
