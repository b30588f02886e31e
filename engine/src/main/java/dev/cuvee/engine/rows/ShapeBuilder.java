package dev.cuvee.engine.rows;

import com.google.common.primitives.ImmutableIntArray;

/**
 * Hands out places in a row. Ask for the key's places first, from the most significant on, then
 * call {@link #endKey}.
 */
public final class ShapeBuilder {
  private final ImmutableIntArray.Builder key = ImmutableIntArray.builder();
  private final ImmutableIntArray.Builder shared = ImmutableIntArray.builder();
  private boolean inKey = true;
  private int words;
  private int strings;
  private int sharedWord;
  private int freeBits;

  /** Bits for a number from {@code min} to {@code max}, in a word that others may share. */
  public Bits bits(long min, long max) {
    int width = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    if (width == 0) {
      return Bits.constant(min);
    }
    if (width == Long.SIZE && !inKey) {
      return word();
    }
    if (width > freeBits) {
      sharedWord = words++;
      shared.add(sharedWord);
      freeBits = Long.SIZE;
      if (inKey) {
        key.add(sharedWord);
      }
    }
    freeBits -= width;
    return new Bits(sharedWord, freeBits, width, min);
  }

  /** A whole word outside the key, which holds a number as it is. */
  public Bits word() {
    return new Bits(words++, 0, Long.SIZE, 0);
  }

  public int string() {
    if (inKey) {
      key.add(~strings);
      freeBits = 0;
    }
    return strings++;
  }

  public void endKey() {
    inKey = false;
    freeBits = 0;
  }

  public RowShape build() {
    return new RowShape(words, strings, key.build(), shared.build());
  }
}
