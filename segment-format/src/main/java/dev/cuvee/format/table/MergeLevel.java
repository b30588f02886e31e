package dev.cuvee.format.table;

import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.time.TimeGrain;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * One level of MergeRollupTask.
 *
 * @param spec what the engine does at this level
 * @param buffer how long after its end a bucket becomes due
 * @param maxRowsPerTask about how many rows one minion merges at a time
 * @param maxParallelBuckets how many of the level's buckets may be in progress at once
 * @param sortBy the level's own order, which the spec has in place of the table's; or empty
 */
public record MergeLevel(
    String name,
    MergeSpec spec,
    Duration buffer,
    long maxRowsPerTask,
    int maxParallelBuckets,
    List<String> sortBy) {

  public TimeGrain bucket() {
    return Objects.requireNonNull(spec.layout().bucket());
  }

  /** The same level, with any number of buckets in progress at once. */
  public MergeLevel unthrottled() {
    return new MergeLevel(name, spec, buffer, maxRowsPerTask, Integer.MAX_VALUE, sortBy);
  }
}
