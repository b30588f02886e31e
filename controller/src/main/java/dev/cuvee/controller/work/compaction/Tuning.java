package dev.cuvee.controller.work.compaction;

import static dev.cuvee.format.merge.OutputLayout.DEFAULT_ROWS;

import com.google.common.math.LongMath;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.merge.Sharding.Kind;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.text.Settings;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@code tuningConfig} that has a meaning here.
 *
 * @param sharding null for {@code dynamic}
 * @param maxSubtasks {@code maxNumConcurrentSubTasks}
 */
record Tuning(@Nullable Sharding sharding, long maxRowsPerSegment, int maxSubtasks) {

  private static final String MAX_ROWS = "maxRowsPerSegment";
  private static final String TARGET_ROWS = "targetRowsPerSegment";
  private static final String DIMENSIONS = "partitionDimensions";

  /** An automatic compaction need not say {@code forceGuaranteedRollup}. */
  static Tuning read(JsonSection json, boolean automatic) {
    String timeout = "awaitSegmentAvailabilityTimeoutMillis";
    if (!json.text(timeout).orElse("0").strip().equals("0")) {
      throw json.invalid(timeout, "it must be 0 in a compaction");
    }
    int subtasks = json.get("maxNumConcurrentSubTasks", Settings::positiveInt).orElse(1);
    boolean guaranteed = json.flag("forceGuaranteedRollup", false);
    if (!json.has("partitionsSpec")) {
      return guaranteed ? hashed(json, subtasks) : dynamic(json, subtasks);
    }
    JsonSection spec = json.section("partitionsSpec");
    String type =
        spec.get("type", Settings.oneOf("dynamic", "hashed", "single_dim", "range"))
            .orElse("hashed");
    if (type.equals("dynamic") ? guaranteed : !(guaranteed || automatic)) {
      throw json.invalid(
          "forceGuaranteedRollup",
          "it must be %s for a partitionsSpec of type %s".formatted(!guaranteed, type));
    }
    return switch (type) {
      case "dynamic" -> dynamic(spec, subtasks);
      case "hashed" -> hashed(spec, subtasks);
      case "range" -> range(spec, spec.texts(DIMENSIONS), subtasks);
      default -> range(spec, List.of(spec.require("partitionDimension", String::strip)), subtasks);
    };
  }

  private static Tuning dynamic(JsonSection spec, int subtasks) {
    return new Tuning(null, size(spec, MAX_ROWS).orElse(DEFAULT_ROWS), subtasks);
  }

  private static Tuning hashed(JsonSection spec, int subtasks) {
    var unused = spec.get("partitionFunction", Settings.oneOf("murmur3_32_abs"));
    Optional<Long> max = size(spec, MAX_ROWS);
    Optional<Long> target = target(spec).or(() -> max);
    Optional<Integer> shards = size(spec, "numShards").map(Math::toIntExact);
    if (shards.isPresent() && target.isPresent()) {
      throw spec.invalid("numShards", "give it or a number of rows per segment, not both");
    }
    long rows = target.orElse(DEFAULT_ROWS);
    return new Tuning(
        new Sharding(Kind.HASH, spec.texts(DIMENSIONS), shards.orElse(null), rows),
        max.orElse(rows + rows / 2),
        subtasks);
  }

  private static Tuning range(JsonSection spec, List<String> dimensions, int subtasks) {
    Optional<Long> max = size(spec, MAX_ROWS);
    Optional<Long> target = target(spec);
    if (max.isPresent() == target.isPresent()) {
      throw spec.invalid(TARGET_ROWS, "give exactly one of it and " + MAX_ROWS);
    }
    long rows = target.orElseGet(() -> max.orElseThrow() - max.orElseThrow() / 3);
    return new Tuning(
        new Sharding(Kind.RANGE, dimensions, null, rows), max.orElse(rows + rows / 2), subtasks);
  }

  private static Optional<Long> target(JsonSection spec) {
    return size(spec, TARGET_ROWS).or(() -> size(spec, "targetPartitionSize"));
  }

  /** Druid writes -1 for a size that is not set. */
  private static Optional<Long> size(JsonSection spec, String key) {
    return spec.get(key, text -> text.strip().equals("-1") ? -1L : Settings.positiveInt(text))
        .filter(size -> size > 0);
  }

  /** Each part reads all of a chunk, so there are no more than keep the subtasks busy. */
  int parts(long chunkRows, int chunks) {
    long segments;
    if (sharding != null && sharding.shards() != null) {
      segments = sharding.shards();
    } else {
      long rowsEach = sharding == null ? maxRowsPerSegment : sharding.targetRows();
      segments = LongMath.divide(chunkRows, rowsEach, RoundingMode.CEILING);
    }
    return (int) Math.max(1, Math.min(segments, maxSubtasks / chunks));
  }
}
