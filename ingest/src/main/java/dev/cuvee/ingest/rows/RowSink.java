package dev.cuvee.ingest.rows;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes one file's rows. A reader first binds the file's column names to column numbers. For each
 * row it then sets the cells that have a value, each at most once, and ends the row.
 */
public interface RowSink {
  /** The columns that this sink wants, or null if it takes any. */
  @Nullable ColumnMatcher matcher();

  /**
   * Checks all of the file's names, and returns each one's column or {@link ColumnMatcher#NONE}.
   */
  int[] bind(List<String> names);

  /** Binds one name, for a format without a header, such as JSON. */
  int bindKey(String key);

  /**
   * Whether to bind the fields of a record as columns, such as {@code geo.city}, in its own place.
   *
   * @param isStruct whether the file declares its fields. A JSON object may have any keys.
   */
  default boolean takesApart(String name, boolean isStruct) {
    ColumnMatcher wanted = matcher();
    return wanted != null && !wanted.has(name) && (isStruct || wanted.hasFieldsOf(name));
  }

  /** Gives the delimiter of a CSV file, which hints at its decimal mark. */
  default void separatedBy(char delimiter) {}

  /** Gives a column its untyped text, which is not empty. */
  void set(int column, char[] text, int from, int to);

  /** Gives a column a number, as JSON spells it. */
  void setNumeral(int column, char[] text, int from, int to);

  /** Gives a column a typed text, which may be empty and is never split into a list. */
  default void setText(int column, char[] text, int from, int to) {
    setValue(column, new String(text, from, to - from));
  }

  /** Gives a column one of the {@link dev.cuvee.format.text.Values}. */
  void setValue(int column, Object value);

  /** Takes whole rows, from a format that is stored by column. */
  default void addBatch(Batch batch) throws IOException {
    batch.giveRows(0, this);
  }

  /**
   * Marks the current row as malformed. This cause is reported, and not any bad value in the row.
   */
  void reject(String cause);

  /**
   * Keeps the row, skips it, or refuses the file. Both numbers count from 1, and are 0 if the
   * format has none.
   */
  void endRow(long line, long record) throws IOException;

  /** Whether the reader may stop before the file ends. */
  default boolean hasEnough() {
    return false;
  }
}
