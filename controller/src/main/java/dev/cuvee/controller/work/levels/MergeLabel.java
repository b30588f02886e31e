package dev.cuvee.controller.work.levels;

import static dev.cuvee.controller.tasktype.MergeGenerator.LEVEL;
import static java.util.Objects.requireNonNull;

import dev.cuvee.controller.work.levels.MergePlan.Bucket;
import dev.cuvee.format.merge.MergeSpec;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * What the generator must remember about a subtask. It is stored as the subtask's config.
 *
 * @param plannedMs differs between the plans of a table that are open at one time
 * @param position the partition ids and index that go into the outputs' names
 */
record MergeLabel(Bucket bucket, String recipe, long plannedMs, String position) {
  private static final String START = "bucketStartMs";
  private static final String END = "bucketEndMs";
  private static final String RECIPE = "recipe";
  private static final String PLANNED = "plannedMs";
  private static final String POSITION = "position";

  static MergeLabel from(Map<String, String> configs) {
    return new MergeLabel(
        new Bucket(text(configs, LEVEL), number(configs, START), number(configs, END)),
        text(configs, RECIPE),
        number(configs, PLANNED),
        text(configs, POSITION));
  }

  /** Adds the keys that Pinot shows for the same spec. */
  Map<String, String> toConfigs(MergeSpec spec) {
    Map<String, String> configs = new HashMap<>();
    configs.put(LEVEL, bucket.level());
    configs.put(START, Long.toString(bucket.startMs()));
    configs.put(END, Long.toString(bucket.endMs()));
    configs.put(RECIPE, recipe);
    configs.put(PLANNED, Long.toString(plannedMs));
    configs.put(POSITION, position);
    configs.put("mergeType", spec.type().name().toLowerCase(Locale.ROOT));
    configs.put("partitionBucketTimePeriod", String.valueOf(spec.layout().bucket()));
    configs.put("maxNumRecordsPerSegment", Long.toString(spec.layout().maxRows()));
    if (spec.changes().rounding() != null) {
      configs.put("roundBucketTimePeriod", spec.changes().rounding().toString());
    }
    return configs;
  }

  private static String text(Map<String, String> configs, String key) {
    return requireNonNull(configs.get(key), key);
  }

  private static long number(Map<String, String> configs, String key) {
    return Long.parseLong(text(configs, key));
  }
}
