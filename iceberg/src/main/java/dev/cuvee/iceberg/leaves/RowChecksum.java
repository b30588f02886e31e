package dev.cuvee.iceberg.leaves;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import java.util.Arrays;
import java.util.List;

/**
 * A count and a checksum of rows, which do not depend on their order. Every value and null counts.
 */
public record RowChecksum(long rows, long sum) {
  public static final RowChecksum NONE = new RowChecksum(0, 0);

  private static final long SEED = 0x5bd1e995_9e3779b9L;
  private static final long NULL = 0x2545f491_4f6cdd1dL;

  public static RowChecksum of(List<ColumnVector> vectors) {
    long[] hashes = new long[vectors.get(0).rowCount()];
    for (ColumnVector vector : vectors) {
      // Rows share their strings, so each is hashed once.
      long[] ofStrings = new long[vector.strings().size()];
      Arrays.setAll(ofStrings, index -> vector.strings().hash(index, SEED));
      if (vector.column().multiValue() || vector.nullCount() > 0) {
        Arrays.setAll(hashes, row -> withRow(hashes[row], vector, row, ofStrings));
      } else if (vector.column().type().isByteString()) {
        addStrings(hashes, vector.values(), ofStrings);
      } else {
        addWords(hashes, vector.values());
      }
    }
    return new RowChecksum(hashes.length, Arrays.stream(hashes).sum());
  }

  private static void addWords(long[] hashes, long[] words) {
    for (int row = 0; row < hashes.length; row++) {
      hashes[row] = with(hashes[row], words[row]);
    }
  }

  private static void addStrings(long[] hashes, long[] indexes, long[] ofStrings) {
    for (int row = 0; row < hashes.length; row++) {
      hashes[row] = with(hashes[row], ofStrings[(int) indexes[row]]);
    }
  }

  private static long withRow(long before, ColumnVector vector, int row, long[] ofStrings) {
    if (vector.isNull(row)) {
      return with(with(before, NULL), NULL);
    }
    long hash = before;
    boolean hasStrings = vector.column().type().isByteString();
    for (int at = vector.firstValue(row), end = vector.firstValue(row + 1); at < end; at++) {
      long word = vector.values()[at];
      hash = with(hash, hasStrings ? ofStrings[(int) word] : word);
    }
    return vector.column().multiValue() ? with(hash, Arrays.hashCode(vector.levels(row))) : hash;
  }

  private static long with(long hash, long word) {
    return ByteStrings.mix(hash ^ word) + SEED;
  }

  public RowChecksum plus(RowChecksum other) {
    return new RowChecksum(rows + other.rows, sum + other.sum);
  }
}
