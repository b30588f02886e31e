package dev.cuvee.format.ingest.rows;

import dev.cuvee.format.text.BadValueException;

/** How much one row may hold, in any format. */
public final class Limits {
  public static final int CELL_CHARS = 1 << 24;
  public static final int ROW_CHARS = 2 * CELL_CHARS;
  public static final int COLUMNS = 20_000;
  public static final int DEPTH = 1_000;

  /** The values inside one row's lists, maps and records. */
  public static final int NESTED_VALUES = 1 << 20;

  private Limits() {}

  public static BadValueException valueTooLarge() {
    return new BadValueException("holds a value over the limit of " + CELL_CHARS + " characters");
  }

  /** Counts what a reader builds for one row, so that a small file cannot fill the heap. */
  public static final class RowBudget {
    private long chars;
    private int values;

    public void reset() {
      chars = 0;
      values = 0;
    }

    public void addChars(long count) {
      chars += count;
      if (count > CELL_CHARS) {
        throw valueTooLarge();
      }
      if (chars > ROW_CHARS) {
        throw new BadValueException("holds a row over the limit of " + ROW_CHARS + " characters");
      }
    }

    public void addNestedValue() {
      if (++values > NESTED_VALUES) {
        throw new BadValueException(
            "holds a row over the limit of " + NESTED_VALUES + " nested values");
      }
    }
  }
}
