package dev.cuvee.format.text;

/** What a number, or a file's numbers, show of how decimals are written. */
public enum DecimalMark {
  POINT,
  COMMA,
  /** No number shows it, but files of this kind use the point: comma-separated text, or JSON. */
  LIKELY_POINT,
  UNKNOWN;

  /** POINT for {@code 12.5}, COMMA for {@code 1.250,50}, UNKNOWN for {@code 1.500} or a word. */
  public static DecimalMark shownBy(String cell) {
    return NumberParser.markShownBy(cell);
  }
}
