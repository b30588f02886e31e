package dev.cuvee.iceberg.maintain;

import com.google.common.collect.Maps;
import dev.cuvee.format.text.Settings;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to do with a table, beyond compacting it.
 *
 * @param rollups null unless rows are to be rolled up
 * @param snapshotLife the age at which snapshots expire; null to leave that to others
 */
public record Policy(
    @Nullable RollupRules rollups, @Nullable Duration snapshotLife, boolean rewritesManifests) {
  public static final Policy COMPACT = new Policy(null, null, false);

  /** Refuses a key that it does not know. */
  public static Policy parse(Map<String, String> keys) {
    Settings settings = new Settings(Maps.filterKeys(keys, key -> !key.contains(".")));
    Policy policy =
        new Policy(
            RollupRules.parse(settings, Maps.filterKeys(keys, key -> key.contains("."))),
            settings.get("expireSnapshots", Settings::period).orElse(null),
            settings.flag("rewriteManifests", false));
    settings.refuseUnknown();
    return policy;
  }
}
