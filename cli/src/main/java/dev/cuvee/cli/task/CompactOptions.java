package dev.cuvee.cli.task;

import static dev.cuvee.format.merge.OutputLayout.DEFAULT_ROWS;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.format.InvalidInputException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code cuvee compact} that stand for a spec. The controller checks their values. */
final class CompactOptions {
  private static final String ALL_TIME = "0001-01-01/9999-12-31";

  @Option(names = "--interval", paramLabel = "START/END", description = "Default: all rows.")
  @Nullable String interval;

  @Option(
      names = "--segment-granularity",
      paramLabel = "GRAIN",
      description = "No segment crosses its borders: day, month, P2W, 6h...")
  @Nullable String segmentGranularity;

  @Option(
      names = "--query-granularity",
      paramLabel = "GRAIN",
      description = "Round times down to it.")
  @Nullable String queryGranularity;

  @Option(names = "--time-zone", paramLabel = "ZONE", description = "Of both. Default: UTC.")
  @Nullable String timeZone;

  @Option(
      names = "--rollup",
      negatable = true,
      description = "Fold rows with equal time and dimensions. Default: if the inputs were.")
  @Nullable Boolean rollup;

  @Option(
      names = "--range",
      split = ",",
      paramLabel = "COLUMN",
      description = "Partition by ranges of these dimensions.")
  List<String> range = List.of();

  @Option(
      names = "--hash",
      split = ",",
      paramLabel = "COLUMN",
      description = "Partition by a hash of these dimensions.")
  List<String> hash = List.of();

  @Option(names = "--shards", paramLabel = "N", description = "Hash partitions per time chunk.")
  @Nullable Integer shards;

  @Option(
      names = "--target-rows",
      paramLabel = "N",
      description = "Rows in a segment. Default: 5000000.")
  @Nullable Long targetRows;

  @Option(
      names = "--subtasks",
      paramLabel = "N",
      description = "Split each time chunk over this many subtasks.")
  @Nullable Integer subtasks;

  /** Whether any of the flags was given. */
  boolean isUsed() {
    return timeZone != null || !spec("").equals(new CompactOptions().spec(""));
  }

  ObjectNode spec(String table) {
    ObjectNode spec =
        JsonNodeFactory.instance.objectNode().put("type", "compact").put("dataSource", table);
    spec.putObject("ioConfig")
        .put("type", "compact")
        .put("allowNonAlignedInterval", interval == null)
        .putObject("inputSpec")
        .put("type", "interval")
        .put("interval", interval == null ? ALL_TIME : interval);
    ObjectNode granularities = spec.putObject("granularitySpec");
    putGrain(granularities, "segmentGranularity", segmentGranularity);
    putGrain(granularities, "queryGranularity", queryGranularity);
    if (rollup != null) {
      granularities.put("rollup", rollup);
    }
    ObjectNode tuning = spec.putObject("tuningConfig").put("type", "index_parallel");
    putPartitions(tuning);
    if (subtasks != null) {
      tuning.put("maxNumConcurrentSubTasks", subtasks);
    }
    return spec;
  }

  private void putGrain(ObjectNode granularities, String key, @Nullable String grain) {
    if (grain == null) {
      return;
    }
    String period = periodOf(grain.strip().toUpperCase(Locale.ROOT));
    boolean named = !period.startsWith("P");
    if (named || (timeZone == null && grain.matches("(?i)[a-z]+"))) {
      granularities.put(key, grain);
    } else {
      ObjectNode value = granularities.putObject(key).put("type", "period").put("period", period);
      value.put("timeZone", timeZone == null ? "UTC" : timeZone);
    }
  }

  /**
   * Druid's names for granularities mean UTC, so another zone needs a period. Names that mean the
   * same in every zone are left as they are.
   */
  private static String periodOf(String grain) {
    return switch (grain) {
      case "THIRTY_MINUTE" -> "PT30M";
      case "HOUR" -> "PT1H";
      case "SIX_HOUR" -> "PT6H";
      case "EIGHT_HOUR" -> "PT8H";
      case "DAY" -> "P1D";
      case "WEEK" -> "P1W";
      case "MONTH" -> "P1M";
      case "QUARTER" -> "P3M";
      case "YEAR" -> "P1Y";
      default -> grain.replaceAll("^\\d+D$", "P$0").replaceAll("^(\\d+[HMS])+$", "PT$0");
    };
  }

  private void putPartitions(ObjectNode tuning) {
    boolean hashed = !hash.isEmpty() || shards != null;
    if (hashed && !range.isEmpty()) {
      throw new InvalidInputException("--range cannot go with --hash or --shards");
    }
    if (shards != null && targetRows != null) {
      throw new InvalidInputException("give --shards or --target-rows, not both");
    }
    if (!hashed && range.isEmpty()) {
      if (targetRows != null) {
        tuning
            .putObject("partitionsSpec")
            .put("type", "dynamic")
            .put("maxRowsPerSegment", targetRows);
      }
      return;
    }
    ObjectNode partitions =
        tuning
            .put("forceGuaranteedRollup", true)
            .putObject("partitionsSpec")
            .put("type", hashed ? "hashed" : "range");
    (hashed ? hash : range).forEach(partitions.putArray("partitionDimensions")::add);
    if (shards != null) {
      partitions.put("numShards", shards);
    } else {
      partitions.put("targetRowsPerSegment", targetRows == null ? DEFAULT_ROWS : targetRows);
    }
  }
}
