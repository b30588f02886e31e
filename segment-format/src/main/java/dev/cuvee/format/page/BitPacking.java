package dev.cuvee.format.page;

import dev.cuvee.format.column.Words;

/**
 * Packs numbers into a fixed count of bits each, least significant first, in groups of eight. It
 * works in whole words, and so may touch up to 16 bytes past the data, which page buffers allow
 * for. parquet-java's packers are slower, mostly by a virtual call for each group.
 */
final class BitPacking {
  static final int GROUP = 8;

  /** A value up to this wide lies within the eight bytes that start with its first bit. */
  private static final int WIDEST_IN_ONE_WORD = 56;

  private BitPacking() {}

  static int widthOf(long largest) {
    return Long.SIZE - Long.numberOfLeadingZeros(largest);
  }

  static int groups(int count) {
    return (count + GROUP - 1) / GROUP;
  }

  /** The last group is filled up with zeros. */
  static void pack(long[] values, int from, int count, int width, PageBuffer out) {
    int at = out.extend((long) groups(count) * width);
    byte[] bytes = out.bytes();
    int next = from;
    int end = from + count;
    for (; width <= Byte.SIZE && next + GROUP <= end; next += GROUP, at += width) {
      long group = 0;
      for (int i = 0; i < GROUP; i++) {
        group |= values[next + i] << (i * width);
      }
      Words.putLong(bytes, at, group);
    }
    long word = 0;
    int bits = 0;
    for (; next < end; next++) {
      word |= values[next] << bits;
      bits += width;
      if (bits >= Long.SIZE) {
        Words.putLong(bytes, at, word);
        at += Long.BYTES;
        bits -= Long.SIZE;
        word = values[next] >>> 1 >>> (width - bits - 1);
      }
    }
    for (; at < out.size(); at += Long.BYTES, word = 0) {
      Words.putLong(bytes, at, word);
    }
  }

  /** The first value starts at bit {@code firstBit} of the byte at {@code start}. */
  static void unpack(
      byte[] bytes, int start, int firstBit, int width, long[] values, int from, int count) {
    int at = start;
    long mask = width == Long.SIZE ? -1 : (1L << width) - 1;
    int next = from;
    int end = from + count;
    for (;
        firstBit + GROUP * width <= Long.SIZE && next + GROUP <= end;
        next += GROUP, at += width) {
      long group = Words.getLong(bytes, at) >>> firstBit;
      for (int i = 0; i < GROUP; i++) {
        values[next + i] = (group >>> (i * width)) & mask;
      }
    }
    if (width <= WIDEST_IN_ONE_WORD) {
      for (int bit = firstBit; next < end; next++, bit += width) {
        values[next] = (Words.getLong(bytes, at + (bit >>> 3)) >>> (bit & 7)) & mask;
      }
    }
    for (int bit = firstBit; next < end; next++, bit += width) {
      long low = Words.getLong(bytes, at + (bit >>> 3)) >>> (bit & 7);
      long high = (long) bytes[at + (bit >>> 3) + Long.BYTES] << 1 << (63 - (bit & 7));
      values[next] = (low | high) & mask;
    }
  }
}
