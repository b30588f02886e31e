package dev.cuvee.format.table;

import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.time.TimeGrain;
import java.time.Duration;
import java.util.Objects;

/**
 * One level of MergeRollupTask.
 *
 * @param spec what the engine does at this level
 * @param buffer how long after its end a bucket becomes due
 * @param maxRowsPerTask a subtask takes no further segment once it has this many rows
 * @param maxParallelBuckets how many of the level's buckets may be in progress at once
 */
public record MergeLevel(
    String name, MergeSpec spec, Duration buffer, long maxRowsPerTask, int maxParallelBuckets) {

  public TimeGrain bucket() {
    return Objects.requireNonNull(spec.bucket());
  }
}
