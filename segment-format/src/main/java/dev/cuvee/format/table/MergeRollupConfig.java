package dev.cuvee.format.table;

import dev.cuvee.format.merge.Metrics;
import java.time.Duration;
import java.util.List;

/**
 * A table's MergeRollupTask settings.
 *
 * @param levels in the order in which rows pass through them: by bucket, then buffer, then name
 * @param expiryBuffer segments this close to their expiry are left alone
 * @param metrics those that have an {@code aggregationType}, and the answers that are kept
 * @param alignsTimeBounds whether a query's time bound inside a rounded step is moved to its border
 */
public record MergeRollupConfig(
    List<MergeLevel> levels, Duration expiryBuffer, Metrics metrics, boolean alignsTimeBounds) {
  public static final String TASK_TYPE = "MergeRollupTask";

  public static final MergeRollupConfig NONE =
      new MergeRollupConfig(List.of(), Duration.ZERO, Metrics.NONE, false);

  public MergeRollupConfig {
    levels = List.copyOf(levels);
  }
}
