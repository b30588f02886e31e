package dev.cuvee.cli.table;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.ingest.rows.ColumnMatcher;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that shape a new table's merge levels, as a picocli mixin. */
final class MergeOptions {
  @Option(
      names = "--bucket",
      split = ",",
      paramLabel = "PERIOD",
      description = "A merge level for each. Default: 1d,P1M, or P1M,P1Y for sparse rows.")
  List<String> buckets = new ArrayList<>();

  @Option(
      names = "--buffer",
      paramLabel = "PERIOD",
      description = "How long after its end a bucket is left alone. Default: 0d.")
  String buffer = "0d";

  @Option(
      names = "--rollup",
      paramLabel = "PERIOD",
      description =
          "Round times down to this, and fold rows with equal dimensions. Detail is lost.")
  @Nullable String rollup;

  @Option(
      names = "--aggregate",
      paramLabel = "METRIC=HOW",
      description =
          "With --rollup: sum, min, max, avg, count or lastWithTime. Default: sum, or what the name suggests, such as avg for a temperature or a price.")
  Map<String, String> aggregations = new LinkedHashMap<>();

  /** The metrics come with the aggregations that suit them, which the flags overrule. */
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
    String rounding = rollup;
    if (rounding == null) {
      return usual;
    }
    List<String> wideEnough =
        usual.stream().filter(bucket -> lengthMs(bucket) >= lengthMs(rounding)).toList();
    return wideEnough.isEmpty() ? List.of(rounding) : wideEnough;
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

  String effect() {
    return rollup == null
        ? "Merges keep every row. A table made with --rollup PERIOD would fold them."
        : "Merges fold rows to one for each %s and set of dimensions. Check each aggregationType above; --aggregate METRIC=HOW chooses another."
            .formatted(rollup);
  }
}
