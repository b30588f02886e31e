package dev.cuvee.iceberg.maintain;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.hash.Hashing;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.time.TimeFormat;
import dev.cuvee.iceberg.leaves.TimeTypes;
import dev.cuvee.proto.LakeRollup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * MergeRollupTask's levels, for a table whose every column is declared.
 *
 * @param aggregations by metric
 * @param levels those that roll up, lowest first
 */
public record RollupRules(
    String timeColumn,
    List<String> dimensions,
    Map<String, Aggregation> aggregations,
    List<MergeLevel> levels) {
  private static final String AGGREGATION = ".aggregationType";
  private static final List<String> LEVEL_KEYS =
      List.of(
          "mergeType",
          "bucketTimePeriod",
          "bufferTimePeriod",
          "roundBucketTimePeriod",
          "timeZone",
          "eraseDimensionValues",
          "maxNumRecordsPerTask");

  /** Null if no key asks for a rollup. */
  static @Nullable RollupRules parse(Settings settings, Map<String, String> dottedKeys) {
    Optional<String> time = settings.get("timeColumn");
    List<String> dimensions = settings.list("dimensions");
    if (time.isEmpty() && dimensions.isEmpty() && dottedKeys.isEmpty()) {
      return null;
    }
    Map<String, Aggregation> aggregations = aggregationsIn(dottedKeys);
    String timeColumn =
        time.orElseThrow(() -> new InvalidInputException("A rollup needs the setting timeColumn"));
    // The table's own types are checked each time that it is planned.
    List<FieldSpec> fields =
        new ArrayList<>(
            List.of(FieldSpec.dateTime(timeColumn, DataType.TIMESTAMP, TimeFormat.TIMESTAMP)));
    dimensions.forEach(name -> fields.add(FieldSpec.dimension(name, DataType.STRING)));
    aggregations.keySet().forEach(name -> fields.add(FieldSpec.metric(name, DataType.LONG)));
    List<MergeLevel> levels =
        MergeRollupConfig.parse(
                dottedKeys,
                new dev.cuvee.format.schema.Schema("the declared columns", fields),
                timeColumn)
            .levels();
    if (levels.isEmpty()
        || levels.stream().anyMatch(level -> level.spec().changes().rounding() == null)) {
      throw new InvalidInputException(
          "Each level of an Iceberg table needs mergeType rollup, a bucketTimePeriod and a roundBucketTimePeriod; small files are joined without a level");
    }
    return new RollupRules(timeColumn, dimensions, aggregations, levels);
  }

  private static Map<String, Aggregation> aggregationsIn(Map<String, String> keys) {
    Map<String, Aggregation> aggregations = new TreeMap<>();
    keys.forEach(
        (key, value) -> {
          if (key.endsWith(AGGREGATION)) {
            aggregations.put(
                key.substring(0, key.length() - AGGREGATION.length()),
                Settings.named(
                    key,
                    () ->
                        Settings.oneOf(Aggregation.SUM, Aggregation.MIN, Aggregation.MAX)
                            .apply(value)));
          } else if (!LEVEL_KEYS.contains(key.substring(key.lastIndexOf('.') + 1))) {
            throw new InvalidInputException(
                "%s: a level of an Iceberg table has only the keys %s".formatted(key, LEVEL_KEYS));
          }
        });
    return aggregations;
  }

  /** Why the table cannot be rolled up as it is now. */
  public Optional<String> problemWith(Table table) {
    Schema schema = table.schema();
    if (!schema.identifierFieldIds().isEmpty()) {
      return Optional.of("it has identifier fields, and a folded row has no identity");
    }
    if (Streams.stream(table.snapshots())
        .anyMatch(
            snapshot ->
                snapshot.summary() != null
                    && !snapshot
                        .summary()
                        .getOrDefault(SnapshotSummary.TOTAL_EQ_DELETES_PROP, "0")
                        .equals("0"))) {
      return Optional.of("it has had equality deletes, which cannot address folded rows");
    }
    return Stream.concat(
            Streams.concat(
                    Stream.of(timeColumn), dimensions.stream(), aggregations.keySet().stream())
                .filter(name -> schema.asStruct().field(name) == null)
                .map("it has no column '%s'"::formatted),
            schema.columns().stream().flatMap(field -> Stream.ofNullable(problemWith(field))))
        .findFirst();
  }

  private @Nullable String problemWith(NestedField field) {
    String name = field.name();
    Type type = field.type();
    if (name.equals(timeColumn)) {
      return TimeTypes.formatOf(type).isPresent()
          ? null
          : "the time column '%s' is %s, not a timestamp or a date".formatted(name, type);
    } else if (aggregations.containsKey(name)) {
      return isFoldable(type)
          ? null
          : "the metric '%s' is %s, not a number of up to 18 digits".formatted(name, type);
    } else if (!dimensions.contains(name)) {
      return "the column '%s' is not declared; add it to dimensions, or set %s%s"
          .formatted(name, name, AGGREGATION);
    } else if (field.isRequired() && erasedBy(levels.get(levels.size() - 1)).contains(name)) {
      return "the column '%s' is required, so it cannot be erased".formatted(name);
    }
    return type.isNestedType() && !erasedBy(levels.get(0)).contains(name)
        ? "the column '%s' is nested, so the lowest level must erase it".formatted(name)
        : null;
  }

  private static boolean isFoldable(Type type) {
    return switch (type.typeId()) {
      case INTEGER, LONG, FLOAT, DOUBLE -> true;
      case DECIMAL -> ((Types.DecimalType) type).precision() <= 18;
      default -> false;
    };
  }

  /** Rows that reach a level have also lost what the lower ones erase. */
  public List<String> erasedBy(MergeLevel level) {
    return levels.subList(0, levels.indexOf(level) + 1).stream()
        .flatMap(each -> each.spec().changes().erased().stream())
        .distinct()
        .toList();
  }

  /** The highest level for which rows up to this time are due. */
  Optional<MergeLevel> dueLevel(long lastMs, Instant now) {
    return Lists.reverse(levels).stream()
        .filter(level -> level.bucket().next(lastMs) <= now.minus(level.buffer()).toEpochMilli())
        .findFirst();
  }

  /** For a schema that has no problem. */
  LakeRollup describe(MergeLevel level, Schema schema) {
    ToIntFunction<String> id = name -> schema.asStruct().field(name).fieldId();
    LakeRollup.Builder rollup =
        LakeRollup.newBuilder()
            .setTimeColumn(id.applyAsInt(timeColumn))
            .setRounding(String.valueOf(level.spec().changes().rounding()));
    erasedBy(level).stream().mapToInt(id).sorted().forEach(rollup::addErased);
    aggregations.forEach(
        (name, aggregation) ->
            rollup.putAggregations(id.applyAsInt(name), aggregation.pinotName()));
    return rollup
        .setMark(
            Hashing.crc32c()
                .hashString(rollup.getRounding() + rollup.getErasedList(), UTF_8)
                .toString())
        .build();
  }
}
