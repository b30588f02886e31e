package dev.cuvee.format.page;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.Decimals;
import dev.cuvee.format.column.RowLevels;
import dev.cuvee.format.schema.DataType;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * How a Parquet file stores one leaf column, whatever its values mean.
 *
 * @param fixedLength the bytes of each value of a FIXED_LEN_BYTE_ARRAY
 */
public record LeafLayout(Type type, int fixedLength, int maxRepetition, int maxDefinition) {
  private static final int INT96_BYTES = 12;

  /** As segments store the column. */
  public static LeafLayout of(Column column) {
    return column.multiValue()
        ? new LeafLayout(typeOf(column.type()), Decimals.BYTES, 1, RowLevels.LIST_VALUE)
        : new LeafLayout(typeOf(column.type()), Decimals.BYTES, 0, 1);
  }

  static Type typeOf(DataType type) {
    return switch (type) {
      case INT, DATE -> Type.INT32;
      case LONG, TIMESTAMP -> Type.INT64;
      case FLOAT -> Type.FLOAT;
      case DOUBLE -> Type.DOUBLE;
      case BOOLEAN -> Type.BOOLEAN;
      case BIG_DECIMAL -> Type.FIXED_LEN_BYTE_ARRAY;
      case STRING, JSON, BYTES -> Type.BYTE_ARRAY;
    };
  }

  /**
   * The {@link RowLevels} of the row that has the slots between the bounds. Null if it is null, or
   * a plain list of values.
   */
  public byte @Nullable [] levelsOf(long[] repetitions, long[] definitions, int from, int to) {
    long differences = definitions[from] ^ maxDefinition;
    for (int slot = from + 1; slot < to; slot++) {
      differences |= (definitions[slot] ^ maxDefinition) | (repetitions[slot] ^ maxRepetition);
    }
    if (differences == 0 || (to - from == 1 && definitions[from] == 0)) {
      return null;
    }
    byte[] levels = new byte[2 * (to - from)];
    for (int slot = from; slot < to; slot++) {
      if (repetitions[slot] > maxRepetition || definitions[slot] > maxDefinition) {
        throw new IllegalStateException("a page has a level that its column cannot have");
      }
      levels[2 * (slot - from)] = (byte) repetitions[slot];
      levels[2 * (slot - from) + 1] = (byte) definitions[slot];
    }
    return levels;
  }

  /** A vector of this column holds the values as they are stored. */
  public Column physicalColumn() {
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
  public int valueBytes() {
    return switch (type) {
      case BOOLEAN, BYTE_ARRAY -> 0;
      case INT32, FLOAT -> Integer.BYTES;
      case INT64, DOUBLE -> Long.BYTES;
      case INT96 -> INT96_BYTES;
      case FIXED_LEN_BYTE_ARRAY -> fixedLength;
    };
  }
}
