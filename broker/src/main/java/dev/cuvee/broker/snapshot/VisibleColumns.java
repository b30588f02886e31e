package dev.cuvee.broker.snapshot;

import static dev.cuvee.broker.sql.SqlText.literal;

import dev.cuvee.broker.sql.TableView;
import dev.cuvee.broker.sql.TableView.Meaning;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.HelperColumn;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.TimeColumn;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.DefaultValues;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A schema's fields in DuckDB's terms, in the alphabetical order that Pinot gives {@code *}. */
final class VisibleColumns {
  private VisibleColumns() {}

  static List<TableView.Column> of(TableConfig table) {
    return table.schema().fields().stream()
        .sorted(Comparator.comparing(FieldSpec::name))
        .map(
            field ->
                rolledUpBy(field, table, Aggregation.COUNT)
                    ? rowCount(field)
                    : column(field, table))
        .toList();
  }

  static TableView.@Nullable Time time(TableConfig table) {
    TimeColumn time = table.segmentSchema().time();
    return time == null
        ? null
        : new TableView.Time(
            time.name(), valueType(table.segmentSchema().column(time.name())), time.format());
  }

  private static boolean rolledUpBy(FieldSpec field, TableConfig table, Aggregation aggregation) {
    return table.mergeRollup().stream()
        .flatMap(config -> config.levels().stream())
        .map(MergeLevel::spec)
        .anyMatch(
            spec ->
                spec.type() == MergeType.ROLLUP
                    && spec.rule(field.name()).aggregation() == aggregation);
  }

  private static Meaning meaning(FieldSpec field, TableConfig table) {
    if (rolledUpBy(field, table, Aggregation.AVG)) {
      return Meaning.AVERAGE;
    }
    return rolledUpBy(field, table, Aggregation.FIRST_WITH_TIME)
            || rolledUpBy(field, table, Aggregation.LAST_WITH_TIME)
        ? Meaning.FIRST_OR_LAST
        : Meaning.PLAIN;
  }

  /**
   * A row that no rollup has met counts once, whatever it holds, so a sum is the same after one.
   */
  private static TableView.Column rowCount(FieldSpec field) {
    Column rows = HelperColumn.ROWS.beside(field.name());
    return new TableView.Column(field.name(), rows.name(), valueType(rows), "1", Meaning.PLAIN);
  }

  private static TableView.Column column(FieldSpec field, TableConfig table) {
    Column stored = table.segmentSchema().column(field.name());
    String type = valueType(stored);
    ColumnVector fill = new ColumnVector(stored);
    DefaultValues.add(field, fill);
    String value = fill.isNull(0) ? "NULL" : "CAST(" + firstValue(fill) + " AS " + type + ")";
    return stored.multiValue()
        ? new TableView.Column(
            field.name(), type + "[]", fill.isNull(0) ? value : "[" + value + "]")
        : new TableView.Column(field.name(), field.name(), type, value, meaning(field, table));
  }

  private static String valueType(Column column) {
    return switch (column.type()) {
      case INT -> "INTEGER";
      case LONG -> "BIGINT";
      case FLOAT -> "FLOAT";
      case DOUBLE -> "DOUBLE";
      case BIG_DECIMAL -> "DECIMAL(" + FieldSpec.DECIMAL_PRECISION + ", " + column.scale() + ")";
      case BOOLEAN -> "BOOLEAN";
      case TIMESTAMP -> "TIMESTAMPTZ";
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
      case TIMESTAMP -> "epoch_ms(" + vector.values()[0] + ")";
      case STRING, JSON -> literal(vector.getString(0));
      case BYTES -> "unhex('" + HexFormat.of().formatHex(vector.getBytes(0)) + "')";
    };
  }
}
