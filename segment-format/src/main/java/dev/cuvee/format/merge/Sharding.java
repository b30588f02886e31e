package dev.cuvee.format.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.InvalidInputException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Druid's secondary partitioning: how the rows of each bucket are shared among its segments.
 *
 * @param columns what decides a row's shard; for {@code HASH}, none means its whole key
 * @param shards for {@code HASH}, a fixed count
 * @param targetRows otherwise, each bucket gets the fewest shards that average no more rows
 */
public record Sharding(
    @JsonProperty("kind") Kind kind,
    @JsonProperty("columns") List<String> columns,
    @JsonProperty("shards") @Nullable Integer shards,
    @JsonProperty("targetRows") long targetRows) {

  public static final int MAX_SHARDS = 100_000;

  /** By hash, or by ranges of values. Rows that are equal in the columns always share a shard. */
  public enum Kind {
    HASH,
    RANGE
  }

  public Sharding {
    columns = columns.stream().distinct().toList();
    if (kind == Kind.RANGE && (columns.isEmpty() || shards != null)) {
      throw new InvalidInputException(
          "Range partitioning needs partitionDimensions, and takes no numShards");
    }
    if (shards != null && (shards < 1 || shards > MAX_SHARDS)) {
      throw new InvalidInputException("numShards is " + shards + "; use 1 to " + MAX_SHARDS);
    }
    if (targetRows < 1) {
      throw new InvalidInputException(
          "targetRowsPerSegment is " + targetRows + "; use a positive number");
    }
  }
}
