package dev.cuvee.format.page;

import dev.cuvee.format.column.ByteStrings;

/**
 * Decodes the values of one page, any number at a time. No decoder allocates by a count that it
 * finds in the page, so a damaged count costs no memory.
 */
interface ValueDecoder {
  /** Gives the next values, as a vector holds them. Byte strings are added to {@code strings}. */
  void read(long[] values, int from, int to, ByteStrings strings);

  /** Before the first read: no byte string of a page with so many slots is longer than this. */
  default long longest(int slots) {
    return 0;
  }
}
