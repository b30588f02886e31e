package dev.cuvee.format.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.time.TimeGrain;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a merge shares its rows among output segments, and orders them there.
 *
 * @param bucket no segment crosses a border between two buckets
 * @param borders further times, in epoch milliseconds, that no segment crosses
 * @param sortedBy the columns that order the rows of a bucket and partition, nulls first
 * @param maxRows the most rows in one segment
 */
public record OutputLayout(
    @JsonProperty("bucket") @Nullable TimeGrain bucket,
    @JsonProperty("borders") List<Long> borders,
    @JsonProperty("partitions") List<Partitioning> partitions,
    @JsonProperty("sharding") @Nullable Sharding sharding,
    @JsonProperty("sortedBy") List<String> sortedBy,
    @JsonProperty("maxRowsPerSegment") long maxRows) {
  /** The size of a segment, in Pinot and in Druid, unless a setting says otherwise. */
  public static final long DEFAULT_ROWS = 5_000_000;

  /** All rows go to one segment, in the order of the inputs. */
  public static final OutputLayout ONE_SEGMENT =
      new OutputLayout(null, List.of(), List.of(), null, List.of(), Long.MAX_VALUE);

  public OutputLayout {
    borders = borders.stream().distinct().sorted().toList();
    partitions = List.copyOf(partitions);
    sortedBy = sortedBy.stream().distinct().toList();
    if (maxRows < 1) {
      throw new InvalidSpecException(
          "maxNumRecordsPerSegment", "is %s; use a positive number", maxRows);
    }
  }

  public OutputLayout withBucket(@Nullable TimeGrain bucket) {
    return new OutputLayout(bucket, borders, partitions, sharding, sortedBy, maxRows);
  }

  public OutputLayout withBorders(List<Long> borders) {
    return new OutputLayout(bucket, borders, partitions, sharding, sortedBy, maxRows);
  }

  public OutputLayout withPartitions(List<Partitioning> partitions) {
    return new OutputLayout(bucket, borders, partitions, sharding, sortedBy, maxRows);
  }

  public OutputLayout withSharding(@Nullable Sharding sharding) {
    return new OutputLayout(bucket, borders, partitions, sharding, sortedBy, maxRows);
  }

  public OutputLayout withSortedBy(List<String> sortedBy) {
    return new OutputLayout(bucket, borders, partitions, sharding, sortedBy, maxRows);
  }

  public OutputLayout withMaxRows(long maxRows) {
    return new OutputLayout(bucket, borders, partitions, sharding, sortedBy, maxRows);
  }
}
