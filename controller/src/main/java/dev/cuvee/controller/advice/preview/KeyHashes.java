package dev.cuvee.controller.advice.preview;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;

/**
 * Hashes rows to 64 bits, a column at a time. A row's hash is the sum of its values' hashes and a
 * null adds nothing, so neither the columns' order nor an absent column makes a difference.
 */
final class KeyHashes {
  private KeyHashes() {}

  static void add(ColumnVector vector, long[] keys) {
    int rows = vector.rowCount();
    long seed = Hashing.murmur3_128().hashString(vector.column().name(), UTF_8).asLong();
    long[] values = vector.values();
    if (vector.column().name().startsWith("$")) {
      // A fingerprint is a sum of hashes already, and is zero where a segment lacks it.
      for (int row = 0; row < rows; row++) {
        keys[row] += values[row];
      }
      return;
    }
    long[] strings = vector.column().type().isByteString() ? hashes(vector.strings(), seed) : null;
    if (vector.column().multiValue() || vector.nullCount() > 0) {
      for (int row = 0; row < rows; row++) {
        int end = vector.isNull(row) ? 0 : vector.firstValue(row + 1);
        long hash = 0;
        for (int i = vector.firstValue(row); i < end; i++) {
          hash = mix(hash) + (strings == null ? mix(values[i] + seed) : strings[(int) values[i]]);
        }
        keys[row] += hash;
      }
    } else if (strings == null) {
      add(values, seed, keys, rows);
    } else {
      for (int row = 0; row < rows; row++) {
        keys[row] += strings[(int) values[row]];
      }
    }
  }

  static void add(long[] values, long seed, long[] keys, int rows) {
    for (int row = 0; row < rows; row++) {
      keys[row] += mix(values[row] + seed);
    }
  }

  /** A dictionary's entries are hashed once, however many rows hold them. */
  private static long[] hashes(ByteStrings strings, long seed) {
    long[] hashes = new long[strings.size()];
    for (int i = 0; i < hashes.length; i++) {
      hashes[i] = mix(strings.hash(i) + seed);
    }
    return hashes;
  }

  /** MurmurHash3's finaliser, which gives no two values the same result. */
  static long mix(long value) {
    long mixed = (value ^ (value >>> 33)) * 0xFF51AFD7ED558CCDL;
    mixed = (mixed ^ (mixed >>> 33)) * 0xC4CEB9FE1A85EC53L;
    return mixed ^ (mixed >>> 33);
  }
}
