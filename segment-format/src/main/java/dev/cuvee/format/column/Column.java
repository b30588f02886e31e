package dev.cuvee.format.column;

import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;

/**
 * A column as segments store it.
 *
 * @param scale a BIG_DECIMAL's digits after the point; 0 for the other types
 */
public record Column(String name, DataType type, boolean multiValue, int scale) {
  public Column {
    scale = type == DataType.BIG_DECIMAL ? scale : 0;
  }

  public static Column of(String name, DataType type) {
    return new Column(name, type, false, 0);
  }

  /** INT and FLOAT metrics take 64 bits, so that their sums have room. */
  public static Column of(FieldSpec field) {
    DataType type = field.dataType();
    if (field.role() == FieldRole.METRIC && type == DataType.INT) {
      type = DataType.LONG;
    } else if (field.role() == FieldRole.METRIC && type == DataType.FLOAT) {
      type = DataType.DOUBLE;
    }
    return new Column(field.name(), type, !field.singleValue(), field.scale());
  }

  /** The type as a message names it. */
  public String describeType() {
    return (multiValue ? "multi-value " : "")
        + type
        + (type == DataType.BIG_DECIMAL ? " of scale " + scale : "");
  }

  /** Whether the values of a segment that stores {@code older} can be read as this column. */
  public boolean canRead(Column older) {
    boolean widens =
        switch (older.type) {
          case INT -> type == DataType.LONG || type == DataType.DOUBLE;
          case LONG, FLOAT -> type == DataType.DOUBLE;
          default -> false;
        };
    return multiValue == older.multiValue && scale == older.scale && (type == older.type || widens);
  }
}
