package dev.cuvee.format.segment;

import java.util.stream.IntStream;

/** Joins CRC-32C values, so that a file's checksum follows from those of its parts. */
final class Crc32c {
  /** Polynomials are bit-reversed, as the checksum keeps them: the top bit stands for 1. */
  private static final int POLYNOMIAL = 0x82f63b78;

  /** At index k, x to the power of the bits in 2^k bytes. */
  private static final int[] SHIFTS =
      IntStream.iterate(1 << (31 - Byte.SIZE), shift -> times(shift, shift))
          .limit(Long.SIZE)
          .toArray();

  private Crc32c() {}

  /** The checksum of two runs of bytes, one after the other. */
  static int join(int first, int second, long secondBytes) {
    int shifted = first;
    for (long rest = secondBytes; rest != 0; rest &= rest - 1) {
      shifted = times(shifted, SHIFTS[Long.numberOfTrailingZeros(rest)]);
    }
    return shifted ^ second;
  }

  private static int times(int one, int other) {
    int product = 0;
    int term = other;
    for (int rest = one; rest != 0; rest <<= 1) {
      product ^= term & (rest >> 31);
      term = (term >>> 1) ^ (POLYNOMIAL & -(term & 1));
    }
    return product;
  }
}
