package dev.cuvee.controller.state.segments;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableBiMap;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.Schema;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The types in which a segment's file stores the table's fields, as one letter for each field id.
 */
public final class ColumnTypes {
  private static final char ABSENT = '-';
  private static final ImmutableBiMap<DataType, Character> LETTERS =
      ImmutableBiMap.<DataType, Character>builder()
          .put(DataType.INT, 'i')
          .put(DataType.LONG, 'l')
          .put(DataType.FLOAT, 'f')
          .put(DataType.DOUBLE, 'd')
          .put(DataType.BIG_DECIMAL, 'n')
          .put(DataType.BOOLEAN, 'b')
          .put(DataType.TIMESTAMP, 't')
          .put(DataType.DATE, 'y')
          .put(DataType.STRING, 's')
          .put(DataType.JSON, 'j')
          .put(DataType.BYTES, 'x')
          .buildOrThrow();

  private ColumnTypes() {}

  /** For a file that has these columns, with the schema's field ids. */
  public static String of(List<Column> columns, Schema schema) {
    char[] letters = new char[Collections.max(schema.fieldIds().values())];
    Arrays.fill(letters, ABSENT);
    for (Column column : columns) {
      Integer id = schema.fieldIds().get(column.name());
      if (id != null) {
        letters[id - 1] = requireNonNull(LETTERS.get(column.type()));
      }
    }
    return new String(letters);
  }

  /** Empty if the file lacks the field. */
  static Optional<DataType> find(String columnTypes, int fieldId) {
    char letter = fieldId > columnTypes.length() ? ABSENT : columnTypes.charAt(fieldId - 1);
    return Optional.ofNullable(LETTERS.inverse().get(letter));
  }
}
