package dev.cuvee.format.limits;

/** Counts what is built for one row, so that a small file cannot fill the heap. */
public final class RowBudget {
  private final Limit cellChars;
  private final Limit rowChars;
  private final Limit rowBytes;
  private final Limit nestedValues;
  private long chars;
  private long values;

  public RowBudget(Limits limits) {
    this.cellChars = limits.cellChars();
    this.rowChars = limits.rowChars();
    this.rowBytes = limits.rowBytes();
    this.nestedValues = limits.nestedValues();
  }

  public void reset() {
    chars = 0;
    values = 0;
  }

  /** Call before allocating for a value of which only the length in bytes is known. */
  public void checkBytes(long count) {
    // No character takes more than three bytes of UTF-8.
    cellChars.check(count / 3);
    rowBytes.check(count);
  }

  public void addChars(long count) {
    cellChars.check(count);
    chars += count;
    rowChars.check(chars);
  }

  public void addNestedValues(int count) {
    values += count;
    nestedValues.check(values);
  }
}
