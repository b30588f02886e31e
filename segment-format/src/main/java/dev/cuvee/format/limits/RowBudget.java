package dev.cuvee.format.limits;

/** Counts what is built for one row, so that a small file cannot fill the heap. */
public final class RowBudget {
  private final RowLimits limits;
  private long chars;
  private long values;

  public RowBudget(RowLimits limits) {
    this.limits = limits;
  }

  /** Another one with the same limits. */
  public RowBudget fresh() {
    return new RowBudget(limits);
  }

  public void reset() {
    chars = 0;
    values = 0;
  }

  public long chars() {
    return chars;
  }

  public long nestedValues() {
    return values;
  }

  /** Call before allocating for a value of which only the length in bytes is known. */
  public void checkBytes(long count) {
    // No character takes more than three bytes of UTF-8.
    limits.cellChars().check(count / 3);
    limits.rowBytes().check(count);
  }

  public void addChars(long count) {
    limits.cellChars().check(count);
    chars += count;
    limits.rowChars().check(chars);
  }

  public void addNestedValues(int count) {
    values += count;
    limits.nestedValues().check(values);
  }
}
