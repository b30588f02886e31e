package dev.cuvee.format.limits;

/**
 * How large one row may be, in a file that is loaded or in a transform.
 *
 * @param nestedValues the values inside the row's lists, maps and records
 * @param rowBytes the row's text as UTF-8, and 8 bytes for each value. A merge in this heap can
 *     take such rows.
 */
public record RowLimits(Limit cellChars, Limit rowChars, Limit nestedValues, Limit rowBytes) {
  /**
   * The heap, rounded down to a power of two so that the limits are round numbers. Some collectors
   * report a ninth less than -Xmx.
   */
  public static final long HEAP_BYTES =
      Long.highestOneBit(Runtime.getRuntime().maxMemory() / 7 * 8);

  /** The limits of work that has the whole memory budget to itself. */
  public static final RowLimits LARGEST = of(HEAP_BYTES / 2);

  public static RowLimits of(long memoryBytes) {
    return new RowLimits(
        Limit.upTo(1 << 24, "a cell", memoryBytes / 32, "characters"),
        Limit.upTo(1 << 25, "the row", memoryBytes / 16, "characters"),
        Limit.upTo(1 << 20, "the row", memoryBytes / 512, "values in lists and objects"),
        Limit.ofMemory("the row as stored", memoryBytes / 16, "bytes"));
  }
}
