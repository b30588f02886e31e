package dev.cuvee.format.table;

import static dev.cuvee.format.merge.OutputLayout.DEFAULT_ROWS;

import com.google.common.math.LongMath;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.text.Settings;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How a level of MergeRollupTask shares a bucket's rows among segments, and orders them there. */
record LevelLayout(@Nullable Sharding sharding, List<String> sortBy, long maxRowsPerSegment) {

  private static final String TYPE = "partitionType";
  private static final String DIMENSIONS = "partitionDimensions";
  private static final String SHARDS = "numShards";
  private static final String TARGET = "targetRowsPerSegment";
  private static final String MAXIMUM = "maxNumRecordsPerSegment";

  private record Keys(String level, Settings all) {
    <T> Optional<T> get(String key, Function<String, T> parser) {
      return all.get(level + "." + key, parser);
    }

    void refuse(String key, String problem) {
      if (get(key, Function.identity()).isPresent()) {
        throw invalid(level, key, problem);
      }
    }
  }

  static LevelLayout parse(String level, Settings all) {
    Keys keys = new Keys(level, all);
    List<String> sortBy = all.list(level + ".sortBy");
    Optional<Long> maximum = keys.get(MAXIMUM, Settings::positiveLong);
    String type =
        keys.get(TYPE, Settings.oneOf("dynamic", "hashed", "single_dim", "range"))
            .orElse("dynamic");
    if (type.equals("dynamic")) {
      for (String key : List.of(DIMENSIONS, SHARDS, TARGET)) {
        keys.refuse(key, "it needs a %s.%s of hashed, single_dim or range".formatted(level, TYPE));
      }
      return new LevelLayout(null, sortBy, maximum.orElse(DEFAULT_ROWS));
    }
    // As in Druid, a segment may be half as large again as the target. A hot key is cut there.
    long target =
        keys.get(TARGET, Settings::positiveLong)
            .orElse(maximum.map(rows -> rows - rows / 3).orElse(DEFAULT_ROWS));
    if (target > maximum.orElse(target)) {
      throw invalid(
          level, TARGET, "it is %s, but %s is %s".formatted(target, MAXIMUM, maximum.get()));
    }
    Sharding sharding = sharding(keys, type, target);
    long usualMaximum =
        sharding.shards() == null ? LongMath.saturatedAdd(target, target / 2) : DEFAULT_ROWS;
    return new LevelLayout(sharding, sortBy, maximum.orElse(usualMaximum));
  }

  private static Sharding sharding(Keys keys, String type, long target) {
    List<String> columns = keys.all().list(keys.level() + "." + DIMENSIONS);
    if (type.equals("hashed")) {
      Integer shards = keys.get(SHARDS, Settings.between(1, Sharding.MAX_SHARDS)).orElse(null);
      if (shards != null) {
        keys.refuse(TARGET, "set either it or " + SHARDS);
      }
      return new Sharding(Sharding.Kind.HASH, columns, shards, target);
    }
    keys.refuse(SHARDS, "it is for hashed partitions; ranges take " + TARGET);
    if (columns.isEmpty()) {
      throw invalid(keys.level(), DIMENSIONS, type + " partitions need a dimension here");
    }
    if (type.equals("single_dim") && columns.size() > 1) {
      throw invalid(keys.level(), DIMENSIONS, "single_dim takes one dimension; use range for more");
    }
    return new Sharding(Sharding.Kind.RANGE, columns, null, target);
  }

  void checkSuits(String level, List<String> erased, List<Partitioning> tablePartitions) {
    if (sharding == null) {
      return;
    }
    if (!tablePartitions.isEmpty()) {
      throw invalid(level, TYPE, "the table has a segmentPartitionConfig; use one or the other");
    }
    for (String column : sharding.columns()) {
      if (erased.contains(column)) {
        throw invalid(level, DIMENSIONS, "it names '%s', which the level erases".formatted(column));
      }
    }
  }

  private static InvalidInputException invalid(String level, String key, String problem) {
    return new InvalidInputException(level + "." + key + ": " + problem);
  }
}
