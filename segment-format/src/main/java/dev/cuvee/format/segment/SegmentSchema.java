package dev.cuvee.format.segment;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a segment stores, and what its footer says about it.
 *
 * @param metrics the columns that the ledger covers
 * @param folding how the rows that are written were folded
 */
public record SegmentSchema(
    List<Column> columns,
    List<String> metrics,
    @Nullable TimeColumn time,
    List<Partitioning> partitions,
    Folding folding,
    ParquetLayout layout) {
  /** For rows as they were loaded, with the columns' places as their ids. */
  public SegmentSchema(
      List<Column> columns,
      List<String> metrics,
      @Nullable TimeColumn time,
      List<Partitioning> partitions) {
    this(columns, metrics, time, partitions, Folding.NONE, OwnLayout.inOrder(columns));
  }

  public SegmentSchema {
    columns = List.copyOf(columns);
    metrics = List.copyOf(metrics);
    partitions = List.copyOf(partitions);
  }

  /** The schema's fields as they are stored when no aggregation changes a type. */
  public static SegmentSchema of(
      Schema schema, @Nullable String timeColumn, List<Partitioning> partitions) {
    return new SegmentSchema(
        schema.fields().stream().map(Column::of).toList(),
        schema.fields().stream()
            .filter(field -> field.role() == FieldRole.METRIC)
            .map(FieldSpec::name)
            .toList(),
        timeColumn == null ? null : timeColumn(schema, timeColumn),
        partitions,
        Folding.NONE,
        new OwnLayout(schema.fieldIds()));
  }

  private static TimeColumn timeColumn(Schema schema, String name) {
    return schema
        .field(name)
        .map(FieldSpec::format)
        .map(format -> new TimeColumn(name, format))
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "The time column '%s' is not a date-time field of schema '%s'"
                        .formatted(name, schema.name())));
  }

  public SegmentSchema with(Folding other) {
    return new SegmentSchema(columns, metrics, time, partitions, other, layout);
  }

  public SegmentSchema with(ParquetLayout other) {
    return new SegmentSchema(columns, metrics, time, partitions, folding, other);
  }

  public SegmentSchema with(List<Column> otherColumns, List<String> otherMetrics) {
    return new SegmentSchema(otherColumns, otherMetrics, time, partitions, folding, layout);
  }

  /** Adds some rows' values of the vector's column to it. */
  public interface VectorFiller {
    void fill(ColumnVector vector) throws IOException;
  }

  /** Reads this many rows through the filler, which is asked only for this schema's columns. */
  public HelperValues.RowReader rowReader(int rows, VectorFiller filler) {
    return name -> {
      boolean isMissing =
          name.equals(HelperColumn.TABLE_ROWS.name()) && !columns.contains(HelperColumn.TABLE_ROWS);
      ColumnVector vector = new ColumnVector(isMissing ? HelperColumn.TABLE_ROWS : column(name));
      if (isMissing) {
        vector.addNulls(rows);
      } else {
        filler.fill(vector);
      }
      return vector;
    };
  }

  /** The ledger of the rows that the filler has. */
  public Ledger ledgerOf(int rows, VectorFiller filler) throws IOException {
    Map<String, MetricTotals> totals = new HashMap<>();
    for (String name : metrics) {
      totals.put(name, HelperValues.totals(name, rowReader(rows, filler)));
    }
    return new Ledger(rows, totals);
  }

  public Column column(String name) {
    return columns.stream()
        .filter(column -> column.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new InvalidInputException("There is no column '" + name + "'"));
  }
}
