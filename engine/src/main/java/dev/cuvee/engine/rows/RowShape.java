package dev.cuvee.engine.rows;

import com.google.common.primitives.ImmutableIntArray;

/**
 * How many words and byte strings a row has, and which of them make its key.
 *
 * @param key its parts, the most significant first: the index of a word, which orders as an
 *     unsigned number, or the complement ({@code ~}) of the index of a string
 * @param sharedWords the words that are filled in some bits at a time
 */
public record RowShape(
    int words, int strings, ImmutableIntArray key, ImmutableIntArray sharedWords) {
  /** A row that is one string, which is its key. */
  public static final RowShape ONE_STRING =
      new RowShape(0, 1, ImmutableIntArray.of(~0), ImmutableIntArray.of());

  /** The shape of the key alone. The key's words and strings come first in a row. */
  public RowShape keyOnly() {
    int keyWords = (int) key.stream().filter(part -> part >= 0).count();
    return new RowShape(keyWords, key.length() - keyWords, key, sharedWords.subArray(0, keyWords));
  }

  /** A row's size without the bytes of its strings. */
  public int fixedBytes() {
    return words * Long.BYTES + strings * Integer.BYTES;
  }
}
