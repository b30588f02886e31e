package dev.cuvee.ingest.guess;

/**
 * A hash that is equal for cells that say the same about their column's type. A sample keeps one
 * cell of each shape. {@code 12.50} and {@code 11.99} have the same one, while {@code 007}, {@code
 * 12,50} and {@code 13/04/2024} each have their own.
 */
final class CellShape {
  private static final int LAST_MONTH = 12;

  private CellShape() {}

  /** Of a run of digits, only these count: its length, a leading zero, and if it can be a month. */
  static int of(char[] text, int from, int to) {
    int hash = 0;
    for (int i = from; i < to; ) {
      int start = i;
      while (i < to && text[i] >= '0' && text[i] <= '9') {
        i++;
      }
      int digits = i - start;
      if (digits == 0) {
        hash = hash * 8191 + text[i++];
        continue;
      }
      boolean hasLeadingZero = text[start] == '0' && (start == from || text[start - 1] != '.');
      boolean isNoMonth =
          digits == 2 && (text[start] - '0') * 10 + text[start + 1] - '0' > LAST_MONTH;
      hash = hash * 8191 - (digits * 4 + (hasLeadingZero ? 2 : 0) + (isNoMonth ? 1 : 0));
    }
    return hash;
  }
}
