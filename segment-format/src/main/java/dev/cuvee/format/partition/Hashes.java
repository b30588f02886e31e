package dev.cuvee.format.partition;

import dev.cuvee.format.column.Words;

/** The hashes that Pinot partitions by and that Guava lacks. */
final class Hashes {
  private Hashes() {}

  /** 32-bit MurmurHash2, with Kafka's seed. */
  static int murmur2(byte[] bytes) {
    int multiplier = 0x5bd1e995;
    int whole = bytes.length & ~3;
    int hash = 0x9747b28c ^ bytes.length;
    for (int at = 0; at < whole; at += Integer.BYTES) {
      int word = Words.getInt(bytes, at) * multiplier;
      hash = (hash * multiplier) ^ ((word ^ (word >>> 24)) * multiplier);
    }
    for (int at = whole; at < bytes.length; at++) {
      hash ^= (bytes[at] & 0xff) << (8 * (at - whole));
    }
    if (whole < bytes.length) {
      hash *= multiplier;
    }
    hash = (hash ^ (hash >>> 13)) * multiplier;
    return hash ^ (hash >>> 15);
  }

  /** Pinot's {@code x64_32}, which is not the standard MurmurHash3: its constants move. */
  static int murmur3x64(byte[] bytes, int seed) {
    long a = 0x9368e53c2f6af274L ^ seed;
    long b = 0x586dcd208f7cd3fdL ^ seed;
    long p = 0x87c37b91114253d5L;
    long q = 0x4cf5ad432745937fL;
    for (int at = 0; at < bytes.length; at += 16) {
      boolean whole = at + 16 <= bytes.length;
      long x = whole ? Words.getLong(bytes, at) : signExtendedWord(bytes, at);
      long y = whole ? Words.getLong(bytes, at + 8) : signExtendedWord(bytes, at + 8);
      a = (a ^ (Long.rotateLeft(x * p, 23) * q)) + b;
      b = (Long.rotateLeft(b, 41) ^ (Long.rotateLeft(y * q, 23) * p)) + a;
      a = 3 * a + 0x52dce729;
      b = 3 * b + 0x38495ab5;
      p = 5 * p + 0x7b7d159c;
      q = 5 * q + 0x6bce6396;
    }
    b ^= bytes.length;
    a += b;
    b += a;
    return (int) ((avalanche(a) + avalanche(b)) >>> 32);
  }

  private static long signExtendedWord(byte[] bytes, int from) {
    long word = 0;
    for (int at = from; at < Math.min(from + 8, bytes.length); at++) {
      word ^= (long) bytes[at] << (8 * (at - from));
    }
    return word;
  }

  private static long avalanche(long value) {
    long mixed = (value ^ (value >>> 33)) * 0xff51afd7ed558ccdL;
    mixed = (mixed ^ (mixed >>> 33)) * 0xc4ceb9fe1a85ec53L;
    return mixed ^ (mixed >>> 33);
  }

  /** FNV-1, or FNV-1a if {@code xorFirst}; of 64 bits if {@code wide}, else of 32. */
  static long fnv(byte[] bytes, boolean xorFirst, boolean wide) {
    long hash = wide ? 0xcbf29ce484222325L : 0x811c9dc5L;
    long prime = wide ? 0x100000001b3L : 0x01000193L;
    for (byte next : bytes) {
      hash = xorFirst ? (hash ^ (next & 0xff)) * prime : (hash * prime) ^ (next & 0xff);
    }
    return wide ? hash : (int) hash;
  }
}
