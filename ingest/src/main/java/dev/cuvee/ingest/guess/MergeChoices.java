package dev.cuvee.ingest.guess;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.ingest.rows.ColumnMatcher;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user says of a new table's merge levels.
 *
 * @param buckets a period for each level; none for the usual levels
 * @param rollup the period that times are rounded to; null to keep every row
 * @param aggregations by metric, those that overrule the guesses
 */
public record MergeChoices(
    List<String> buckets,
    String buffer,
    @Nullable String rollup,
    Map<String, String> aggregations) {
  /**
   * Writes the levels into a MergeRollupTask's settings. {@code metrics} has each metric's guessed
   * aggregation.
   */
  void putIn(ObjectNode task, boolean isSparse, Map<String, String> metrics) {
    if (rollup == null && !aggregations.isEmpty()) {
      throw new InvalidInputException("--aggregate needs --rollup");
    }
    for (String name : aggregations.keySet()) {
      if (!metrics.containsKey(ColumnMatcher.fieldName(name))) {
        throw new InvalidInputException(
            "--aggregate: '%s' is not a metric; the metrics are %s"
                .formatted(name, metrics.keySet()));
      }
    }
    for (String bucket : buckets.isEmpty() ? usualBuckets(isSparse) : buckets) {
      String level = levelName(bucket);
      task.put(level + ".mergeType", rollup == null ? "concat" : "rollup");
      task.put(level + ".bucketTimePeriod", bucket);
      task.put(level + ".bufferTimePeriod", buffer);
      if (rollup != null) {
        task.put(level + ".roundBucketTimePeriod", rollup);
      }
    }
    if (rollup != null) {
      metrics.forEach(
          (metric, how) -> task.put(metric + ".aggregationType", aggregationOf(metric, how)));
    }
  }

  String aggregationOf(String metric, String suggested) {
    return aggregations.keySet().stream()
        .filter(name -> ColumnMatcher.fieldName(name).equals(metric))
        .findFirst()
        .map(aggregations::get)
        .orElse(suggested);
  }

  private List<String> usualBuckets(boolean isSparse) {
    List<String> usual = isSparse ? List.of("P1M", "P1Y") : List.of("1d", "P1M");
    if (rollup == null) {
      return usual;
    }
    List<String> wideEnough =
        usual.stream().filter(bucket -> lengthMs(bucket) >= lengthMs(rollup)).toList();
    return wideEnough.isEmpty() ? List.of(rollup) : wideEnough;
  }

  private static long lengthMs(String period) {
    return TimeGrain.of(period, ZoneOffset.UTC).nominalMs();
  }

  private static String levelName(String bucket) {
    return switch (bucket) {
      case "1h" -> "hourly";
      case "1d" -> "daily";
      case "P1W" -> "weekly";
      case "P1M" -> "monthly";
      case "P1Y" -> "yearly";
      default -> bucket;
    };
  }
}
