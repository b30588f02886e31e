package dev.cuvee.format.filter;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.time.Micros;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/** A filter in Druid's JSON form. It is safe to use from several threads. */
public final class RowFilter {
  /** Druid's name for the time column, read as a TIMESTAMP. */
  public static final String TIME = "__time";

  /** The column that {@link #TIME} stands for. */
  public static final Column TIME_COLUMN = Column.of(TIME, DataType.TIMESTAMP);

  private final SegmentSchema schema;
  private final Set<String> columns = new HashSet<>();
  private final Condition condition;

  private RowFilter(String json, SegmentSchema schema) {
    this.schema = schema;
    this.condition = new FilterParser(this::resolve).parse(Json.tree(json));
  }

  /** Throws {@link InvalidInputException} for a filter that is unknown or cannot apply. */
  public static RowFilter parse(String json, SegmentSchema schema) {
    return new RowFilter(json, schema);
  }

  private Column resolve(String name) {
    TimeColumn time = schema.time();
    if (name.equals(TIME) && time != null) {
      columns.add(time.name());
      return TIME_COLUMN;
    }
    columns.add(name);
    return schema.column(name);
  }

  /** The stored columns that it reads. */
  public Set<String> columns() {
    return Set.copyOf(columns);
  }

  /** Which rows match. A comparison with null is unknown: neither it nor its negation matches. */
  public boolean[] matches(Function<String, ColumnVector> vectors, int rows) {
    byte[] truths =
        condition.evaluate(
            column -> column.equals(TIME_COLUMN) ? times(vectors) : vectors.apply(column.name()),
            rows);
    boolean[] matches = new boolean[rows];
    for (int row = 0; row < rows; row++) {
      matches[row] = truths[row] == Condition.TRUE;
    }
    return matches;
  }

  /** True only if the facts show that every row matches, so that none needs to be read. */
  public boolean matchesAll(Function<Column, ColumnFacts> facts) {
    return condition.span(facts).least() == Condition.TRUE;
  }

  private ColumnVector times(Function<String, ColumnVector> vectors) {
    TimeColumn time = Objects.requireNonNull(schema.time());
    ColumnVector stored = vectors.apply(time.name());
    if (stored.column().type() == DataType.TIMESTAMP) {
      return stored;
    }
    ColumnVector times = new ColumnVector(TIME_COLUMN);
    Arrays.stream(time.millis(stored), 0, stored.rowCount())
        .map(Micros::ofMillis)
        .forEach(times::addLong);
    return times;
  }
}
