package dev.cuvee.engine.sort;

import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.partition.ShardHash;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The shards of each bucket of a merge.
 *
 * @param fallback the shards of a bucket that the map lacks
 */
public record Shards(Sharding sharding, Map<Long, OfBucket> byBucketStart, OfBucket fallback) {
  /**
   * One bucket's shards.
   *
   * @param count for hashing, their number
   * @param cuts for ranges, the values at which each shard but the first begins, column by column
   */
  record OfBucket(int count, List<ColumnVector> cuts) {
    int cutCount() {
      return cuts.isEmpty() ? 0 : cuts.get(0).rowCount();
    }
  }

  static Shards find(
      MergeSpec spec, Sharding sharding, MergeInput input, MergeContext context, Jobs jobs)
      throws IOException {
    Integer fixed = sharding.shards();
    return new Shards(
        sharding,
        fixed == null ? ShardCounter.take(spec, sharding, input, context, jobs) : Map.of(),
        new OfBucket(fixed == null ? 1 : fixed, List.of()));
  }

  OfBucket of(long bucketStartMs) {
    return byBucketStart.getOrDefault(bucketStartMs, fallback);
  }

  /** No shard's number is higher. */
  int highest() {
    return byBucketStart.values().stream()
        .mapToInt(bucket -> Math.max(bucket.count - 1, bucket.cutCount()))
        .reduce(fallback.count - 1, Math::max);
  }

  /**
   * Each row's shard, from its values in the sharding columns and the start of its bucket.
   *
   * @param millis the rows' times, which count if the sharding names no column
   */
  long[] shardsOf(List<ColumnVector> vectors, Supplier<long[]> millis, long[] bucketStarts) {
    long[] shards = new long[bucketStarts.length];
    int[] hashes = null;
    if (sharding.columns().isEmpty()) {
      hashes = new ShardHash().hashesOfWholeRows(millis.get(), vectors, shards.length);
    } else if (sharding.kind() == Sharding.Kind.HASH) {
      hashes = new ShardHash().hashes(vectors);
    }
    OfBucket bucket = fallback;
    for (int row = 0; row < shards.length; row++) {
      if (row == 0 || bucketStarts[row] != bucketStarts[row - 1]) {
        bucket = of(bucketStarts[row]);
      }
      shards[row] =
          hashes == null
              ? cutsUpTo(vectors, row, bucket)
              : ShardHash.shardOf(hashes[row], bucket.count);
    }
    return shards;
  }

  private static int cutsUpTo(List<ColumnVector> vectors, int row, OfBucket bucket) {
    int low = 0;
    int high = bucket.cutCount();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (compare(vectors, row, bucket.cuts, middle) >= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Orders two rows by all of their columns. */
  public static int compare(
      List<ColumnVector> first, int row, List<ColumnVector> second, int otherRow) {
    int order = 0;
    for (int column = 0; column < first.size() && order == 0; column++) {
      order = first.get(column).compareRows(row, second.get(column), otherRow);
    }
    return order;
  }
}
