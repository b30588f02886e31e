package dev.cuvee.format.table;

import java.time.Duration;
import java.util.List;

/**
 * A table's MergeRollupTask settings.
 *
 * @param levels in the order in which rows pass through them: by bucket, then buffer, then name
 * @param expiryBuffer segments this close to their expiry are left alone
 */
public record MergeRollupConfig(List<MergeLevel> levels, Duration expiryBuffer) {
  public static final String TASK_TYPE = "MergeRollupTask";

  public MergeRollupConfig {
    levels = List.copyOf(levels);
  }
}
