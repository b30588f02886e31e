package dev.cuvee.format.page;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.Decimals;
import dev.cuvee.format.schema.DataType;
import org.apache.parquet.format.Type;

/**
 * How a Parquet file stores one leaf column, whatever its values mean.
 *
 * @param fixedLength the bytes of each value of a FIXED_LEN_BYTE_ARRAY
 */
public record LeafLayout(Type type, int fixedLength, int maxRepetition, int maxDefinition) {
  private static final int INT96_BYTES = 12;

  /** As segments store the column. */
  public static LeafLayout of(Column column) {
    Type type =
        switch (column.type()) {
          case INT -> Type.INT32;
          case LONG, TIMESTAMP -> Type.INT64;
          case FLOAT -> Type.FLOAT;
          case DOUBLE -> Type.DOUBLE;
          case BOOLEAN -> Type.BOOLEAN;
          case BIG_DECIMAL -> Type.FIXED_LEN_BYTE_ARRAY;
          case STRING, JSON, BYTES -> Type.BYTE_ARRAY;
        };
    int lists = column.multiValue() ? 1 : 0;
    return new LeafLayout(type, Decimals.BYTES, lists, 1 + lists);
  }

  /** A vector of this column holds the values as they are stored. */
  Column physicalColumn() {
    return Column.of(
        "",
        switch (type) {
          case BOOLEAN -> DataType.BOOLEAN;
          case INT32 -> DataType.INT;
          case INT64 -> DataType.LONG;
          case FLOAT -> DataType.FLOAT;
          case DOUBLE -> DataType.DOUBLE;
          case INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> DataType.BYTES;
        });
  }

  /** The bytes of a plain value, or 0 if that is not one whole number. */
  int valueBytes() {
    return switch (type) {
      case BOOLEAN, BYTE_ARRAY -> 0;
      case INT32, FLOAT -> Integer.BYTES;
      case INT64, DOUBLE -> Long.BYTES;
      case INT96 -> INT96_BYTES;
      case FIXED_LEN_BYTE_ARRAY -> fixedLength;
    };
  }
}
