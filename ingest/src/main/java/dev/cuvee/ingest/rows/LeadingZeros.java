package dev.cuvee.ingest.rows;

/** Tells codes such as {@code 007}, which would not survive as numbers. */
public final class LeadingZeros {
  private LeadingZeros() {}

  /** Whether the cell, less its spaces, is a zero and more digits. */
  public static boolean in(char[] text, int from, int to) {
    int start = from;
    int end = to;
    while (start < end && FieldLoader.isSpace(text[start])) {
      start++;
    }
    if (end - start < 2 || text[start] != '0') {
      return false;
    }
    while (FieldLoader.isSpace(text[end - 1])) {
      end--;
    }
    for (int i = start; i < end; i++) {
      if (text[i] < '0' || text[i] > '9') {
        return false;
      }
    }
    return end - start > 1;
  }

  /** The same for one of the {@link Values}. */
  public static boolean in(Object value) {
    return value instanceof String text && in(text.toCharArray(), 0, text.length());
  }
}
