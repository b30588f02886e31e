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

  /** Adds up batches. */
  public static final class Sum {
    private RowChecksum total = NONE;

    public void addLast(int rows, List<ColumnVector> vectors) {
      total = total.plus(of(vectors, vectors.get(0).rowCount() - rows));
    }

    public RowChecksum total() {
      return total;
    }
  }

  /** Of the vectors' rows from {@code first} on. */
  public static RowChecksum of(List<ColumnVector> vectors, int first) {
    long[] hashes = new long[vectors.get(0).rowCount() - first];
    for (ColumnVector vector : vectors) {
      if (vector.column().multiValue()
          || vector.nullCount() > 0
          || vector.column().type().isByteString()) {
        for (int row = 0; row < hashes.length; row++) {
          hashes[row] = withRow(hashes[row], vector, first + row);
        }
      } else {
        long[] values = vector.values();
        for (int row = 0; row < hashes.length; row++) {
          hashes[row] = with(hashes[row], values[first + row]);
        }
      }
    }
    return new RowChecksum(hashes.length, Arrays.stream(hashes).sum());
  }

  private static long withRow(long before, ColumnVector vector, int row) {
    if (vector.isNull(row)) {
      return with(with(before, NULL), NULL);
    }
    long hash = before;
    boolean hasStrings = vector.column().type().isByteString();
    for (int at = vector.firstValue(row), end = vector.firstValue(row + 1); at < end; at++) {
      long word = vector.values()[at];
      hash = with(hash, hasStrings ? vector.strings().hash((int) word, SEED) : word);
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
