package dev.cuvee.benchmarks.data;

import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.time.TimeFormat;
import java.util.function.Function;

/** A column, and how a row gets its CSV cell. An empty cell is null. */
record Field(FieldSpec spec, Function<Row, Object> cell) {
  static Field time(Function<Row, Object> cell) {
    TimeFormat format = TimeFormat.parse("1:MILLISECONDS:EPOCH");
    return new Field(FieldSpec.dateTime(DataSet.TIME_COLUMN, DataType.LONG, format), cell);
  }

  static Field text(String name, Function<Row, Object> cell) {
    return dimension(name, DataType.STRING, cell);
  }

  static Field dimension(String name, DataType type, Function<Row, Object> cell) {
    return new Field(FieldSpec.dimension(name, type), cell);
  }

  static Field metric(String name, DataType type, Function<Row, Object> cell) {
    return new Field(FieldSpec.metric(name, type), cell);
  }

  static Field list(String name, DataType type, int maxLength, Function<Row, Object> element) {
    return new Field(
        FieldSpec.multiValue(name, type),
        row -> {
          StringBuilder cell = new StringBuilder().append(element.apply(row));
          for (int more = row.uniform(maxLength); more > 0; more--) {
            cell.append(';').append(element.apply(row));
          }
          return cell;
        });
  }

  /** The same field, but null in all but one of so many rows. */
  Field presentOnceIn(int rows) {
    return new Field(spec, row -> row.onceIn(rows) ? cell.apply(row) : "");
  }
}
