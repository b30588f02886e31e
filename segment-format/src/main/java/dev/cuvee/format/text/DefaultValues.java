package dev.cuvee.format.text;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;

/** A field's declared {@code defaultNullValue}, the same at ingestion, in a merge and in SQL. */
public final class DefaultValues {
  private DefaultValues() {}

  /** A vector of one row, as {@link #add} fills it. */
  public static ColumnVector of(FieldSpec field) {
    ColumnVector vector = new ColumnVector(Column.of(field));
    add(field, vector);
    return vector;
  }

  /**
   * Adds one row that holds the field's default, or null if it declares none.
   *
   * @throws InvalidInputException if the default is no value of the field
   */
  public static void add(FieldSpec field, ColumnVector vector) {
    String text = field.defaultNullValue();
    if (text == null) {
      vector.addNull();
      return;
    }
    boolean canBeEmpty =
        field.format() == null
            && (field.dataType() == DataType.STRING || field.dataType() == DataType.BYTES);
    try {
      if ((text.isEmpty() && !canBeEmpty)
          || !ValueParsers.of(field, vector, TextOptions.PLAIN, TimeCheck.NONE)
              .add(text.toCharArray(), 0, text.length())) {
        throw new BadValueException("is not a " + field.dataType());
      }
    } catch (BadValueException e) {
      throw new InvalidInputException(
          "Field '%s': defaultNullValue %s is not a %s value of this field"
              .formatted(field.name(), Excerpts.of(text), field.dataType()),
          e);
    }
    if (!field.singleValue()) {
      vector.endList();
    }
  }
}
