package dev.cuvee.ingest.rows;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes one file's rows. A reader binds the file's column names, and then, for each row, sets the
 * cells that have a value, each at most once, and ends the row.
 */
public interface RowSink {
  /** The columns that are looked for, or null if any will do. */
  @Nullable ColumnMatcher matcher();

  /**
   * Checks all of the file's names, and returns each one's column or {@link ColumnMatcher#NONE}.
   */
  int[] bind(List<String> names);

  /** The same for one name, in a file whose names come to light as it is read. */
  int bindKey(String key);

  /** Hears what separates the cells of delimited text, which hints at how numbers are written. */
  default void separatedBy(char delimiter) {}

  /** Gives a column its untyped text, which is not empty. */
  void set(int column, char[] text, int from, int to);

  /** Gives a column a number, as JSON spells it. */
  void setNumeral(int column, char[] text, int from, int to);

  /** Gives a column one of the {@link dev.cuvee.format.text.Values}. */
  void setValue(int column, Object value);

  /** Sets those of a record's values that have a column and are not null. */
  default void setValues(int[] columns, @Nullable Object[] values) {
    for (int i = 0; i < columns.length; i++) {
      Object value = values[i];
      if (value != null && columns[i] != ColumnMatcher.NONE) {
        setValue(columns[i], value);
      }
    }
  }

  /** Marks the current row as malformed. That explains any bad value in it, so it comes first. */
  void reject(String cause);

  /** Keeps the row, skips it, or refuses the file. A place that the format lacks is 0. */
  void endRow(long line, long record) throws IOException;

  /** Whether the reader may stop before the file ends. */
  default boolean hasEnough() {
    return false;
  }
}
