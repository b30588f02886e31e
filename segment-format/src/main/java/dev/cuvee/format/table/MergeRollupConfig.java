package dev.cuvee.format.table;

import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.schema.Schema;
import java.time.Duration;
import java.util.List;
import java.util.Map;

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

  /**
   * For a table that is kept elsewhere, and so has no retention, order or partitions of Cuvée's.
   */
  public static MergeRollupConfig parse(
      Map<String, String> keys, Schema schema, String timeColumn) {
    return new MergeRollupParser(keys, schema, timeColumn, List.of(), List.of())
        .parse(new RetentionConfig(null, Duration.ZERO, Duration.ZERO, null));
  }
}
