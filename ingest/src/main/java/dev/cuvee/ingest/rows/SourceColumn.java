package dev.cuvee.ingest.rows;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One column of a {@link Batch}. */
public sealed interface SourceColumn {
  /** One of the {@link dev.cuvee.format.text.Values}. */
  @Nullable Object value(int row);

  /** What a file's stored values stand for. */
  interface Meaning {
    /** Takes a value as a vector holds it. */
    Object valueOf(long word, ByteStrings strings);

    /** The type whose vectors hold such values as the file does, if there is one. */
    @Nullable DataType plainType();

    /** For a TIMESTAMP, its units in a second. A plain number counts as milliseconds. */
    long unitsPerSecond();
  }

  /**
   * Values as the file stores them.
   *
   * @param cells the values, or their codes if there is a dictionary
   * @param offset the place in {@code cells} of the batch's first row
   */
  record Stored(ColumnVector cells, int offset, @Nullable ColumnVector dictionary, Meaning meaning)
      implements SourceColumn {
    @Override
    public @Nullable Object value(int row) {
      return isNull(row) ? null : meaning.valueOf(word(row), strings());
    }

    boolean isNull(int row) {
      return cells.isNull(offset + row);
    }

    long word(int row) {
      long cell = cells.values()[offset + row];
      return dictionary == null ? cell : dictionary.values()[(int) cell];
    }

    ByteStrings strings() {
      return dictionary == null ? cells.strings() : dictionary.strings();
    }
  }

  /** Lists, maps and records. */
  record Nested(List<@Nullable Object> values) implements SourceColumn {
    @Override
    public @Nullable Object value(int row) {
      return values.get(row);
    }
  }

  /** The same text in every row. */
  record Constant(String text) implements SourceColumn {
    @Override
    public Object value(int row) {
      return text;
    }
  }
}
