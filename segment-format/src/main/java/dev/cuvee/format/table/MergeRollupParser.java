package dev.cuvee.format.table;

import static java.util.Comparator.comparingLong;

import com.google.common.primitives.Floats;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.Answers;
import dev.cuvee.format.merge.InvalidSpecException;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.Zones;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the flat keys of MergeRollupTask into levels. Each refusal names a key. */
final class MergeRollupParser {
  private static final long DEFAULT_ROWS_PER_TASK = 50_000_000;

  private static final List<String> LEVEL_KEYS =
      List.of(
          "bucketTimePeriod",
          "bufferTimePeriod",
          "roundBucketTimePeriod",
          "timeZone",
          "mergeType",
          "eraseDimensionValues",
          "maxNumRecordsPerSegment",
          "maxNumRecordsPerTask",
          "maxNumParallelBuckets",
          "partitionType",
          "partitionDimensions",
          "numShards",
          "targetRowsPerSegment",
          "sortBy");

  /** All but the first six concern a scheduler, or tune parts that only Pinot has. */
  private static final Set<String> TABLE_KEYS =
      Set.of(
          "mode",
          "retentionExpiryBufferPeriod",
          "keepAnswers",
          "percentiles",
          "distinct",
          "alignTimeBounds",
          "schedule",
          "minionInstanceTag",
          "tableMaxNumTasks",
          "segmentNamePostfix",
          "segmentMapperFileSizeThresholdInBytes",
          "maxDiskUsagePercentage",
          "segmentDownloadParallelism",
          "maxNumAttempts",
          "initialRetryDelayMs",
          "retryScaleFactor");

  private static final String AGGREGATION_SUFFIX = ".aggregationType";
  private static final Pattern PARAMETER =
      Pattern.compile("(.+?)\\.aggregationFunctionParameters\\.(.+)\\.([^.]+)");
  private static final Pattern LEVEL_NAME = Pattern.compile("[A-Za-z0-9_.-]{1,40}");

  private final Map<String, String> keys;
  private final Schema schema;
  private final String timeColumn;
  private final List<String> sortedColumns;
  private final List<Partitioning> partitions;
  private final Map<String, Aggregation> aggregations = new HashMap<>();
  private final Set<String> levelNames = new TreeSet<>();
  private final List<Parameter> parameters = new ArrayList<>();

  private record Parameter(String key, String level, String metric, String name) {}

  MergeRollupParser(
      Map<String, String> keys,
      Schema schema,
      @Nullable String timeColumn,
      List<String> sortedColumns,
      List<Partitioning> partitions) {
    if (timeColumn == null) {
      throw invalid("segmentsConfig.timeColumnName", "MergeRollupTask needs a time column");
    }
    this.keys = keys;
    this.schema = schema;
    this.timeColumn = timeColumn;
    this.sortedColumns = sortedColumns;
    this.partitions = partitions;
  }

  MergeRollupConfig parse(RetentionConfig retention) {
    keys.keySet().forEach(this::classify);
    get("mode", Settings.oneOf("processFromWatermark", "processAll"));
    if (levelNames.isEmpty() && !aggregations.isEmpty()) {
      throw invalid("<level>.bucketTimePeriod", "an aggregationType needs at least one level");
    }
    List<MergeLevel> levels =
        levelNames.stream()
            .map(this::level)
            .sorted(
                comparingLong((MergeLevel level) -> level.bucket().nominalMs())
                    .thenComparing(MergeLevel::buffer))
            .toList();
    checkDedupSeesWholeRows(levels);
    Duration expiryBuffer =
        get("retentionExpiryBufferPeriod", Settings::period).orElse(Duration.ZERO);
    if (retention.rows() != null) {
      checkRetention(levels, expiryBuffer, retention.rows());
    }
    Metrics metrics = levels.isEmpty() ? metrics("") : levels.get(0).spec().metrics();
    return new MergeRollupConfig(levels, expiryBuffer, metrics, isOn("alignTimeBounds"));
  }

  private @Nullable Answers answers(Metrics metrics) {
    Settings settings = new Settings(keys);
    if (!isOn("keepAnswers")) {
      for (String key : List.of("percentiles", "distinct")) {
        if (!settings.list(key).isEmpty()) {
          throw invalid(key, "it needs keepAnswers to be true");
        }
      }
      return null;
    }
    Answers answers = new Answers(settings.list("percentiles"), settings.list("distinct"));
    answers.check(schema, metrics);
    return answers;
  }

  private boolean isOn(String key) {
    return get(key, Settings::trueOrFalse).orElse(false);
  }

  private void classify(String key) {
    Matcher parameter = PARAMETER.matcher(key);
    int dot = key.lastIndexOf('.');
    if (key.endsWith(AGGREGATION_SUFFIX)) {
      String column = key.substring(0, dot);
      if (schema.field(column).filter(field -> field.role() == FieldRole.METRIC).isEmpty()) {
        throw invalid(key, "'%s' is not a metric of schema '%s'".formatted(column, schema.name()));
      }
      get(key, Aggregation::parse).ifPresent(aggregation -> aggregations.put(column, aggregation));
    } else if (parameter.matches()) {
      addLevel(key, parameter.group(1));
      parameters.add(
          new Parameter(key, parameter.group(1), parameter.group(2), parameter.group(3)));
    } else if (LEVEL_KEYS.contains(key)) {
      throw invalid(key, "it needs a level in front, as in 1day." + key);
    } else if (LEVEL_KEYS.contains(key.substring(dot + 1))) {
      addLevel(key, key.substring(0, dot));
    } else if (!TABLE_KEYS.contains(key)) {
      throw invalid(key, "MergeRollupTask has no such key; a level's keys are " + LEVEL_KEYS);
    }
  }

  private void addLevel(String key, String name) {
    if (!LEVEL_NAME.matcher(name).matches()) {
      throw invalid(key, "a level's name is up to 40 ASCII letters, digits, '_', '-' and '.'");
    }
    if (keys.getOrDefault(name + ".bucketTimePeriod", "").isBlank()) {
      throw invalid(key, "level '%s' needs a %s.bucketTimePeriod".formatted(name, name));
    }
    levelNames.add(name);
  }

  private MergeLevel level(String name) {
    ZoneId zone = get(name + ".timeZone", Zones::parse).orElse(ZoneOffset.UTC);
    Function<String, TimeGrain> grain = period -> TimeGrain.of(period, zone);
    TimeGrain bucket = get(name + ".bucketTimePeriod", grain).orElseThrow();
    TimeGrain rounding = get(name + ".roundBucketTimePeriod", grain).orElse(null);
    MergeType type =
        get(name + ".mergeType", Settings.oneOf(MergeType.values())).orElse(MergeType.CONCAT);
    List<String> erased = new Settings(keys).list(name + ".eraseDimensionValues");
    for (String column : erased) {
      if (schema.field(column).filter(field -> field.role() != FieldRole.DIMENSION).isPresent()) {
        throw new InvalidInputException(
            "%s.eraseDimensionValues names '%s', which is not a dimension".formatted(name, column));
      }
    }
    LevelLayout layout = LevelLayout.parse(name, new Settings(keys));
    layout.checkSuits(name, erased, partitions);
    Metrics metrics = metrics(name);
    if (type != MergeType.ROLLUP && !Collections.disjoint(erased, metrics.distinct())) {
      throw invalid(
          name + ".eraseDimensionValues",
          "only a rollup keeps a distinct count of the columns %s".formatted(metrics.distinct()));
    }
    RowChanges changes =
        RowChanges.NONE.withRounding(type == MergeType.ROLLUP ? rounding : null).withErased(erased);
    OutputLayout output =
        OutputLayout.ONE_SEGMENT
            .withBucket(bucket)
            .withPartitions(partitions)
            .withSharding(layout.sharding())
            .withSortedBy(layout.sortBy().isEmpty() ? sortedColumns : layout.sortBy())
            .withMaxRows(layout.maxRowsPerSegment());
    MergeSpec spec;
    try {
      spec = new MergeSpec(schema, timeColumn, type, metrics, changes, output);
    } catch (InvalidSpecException e) {
      String key =
          e.setting.equals("sortedColumn") && !layout.sortBy().isEmpty() ? "sortBy" : e.setting;
      String prefix = LEVEL_KEYS.contains(key) ? name + "." : "Level '" + name + "': ";
      throw new InvalidInputException(prefix + key + " " + e.problem, e);
    } catch (InvalidInputException e) {
      throw new InvalidInputException("Level '" + name + "': " + e.getMessage(), e);
    }
    return new MergeLevel(
        name,
        spec,
        get(name + ".bufferTimePeriod", Settings::period).orElse(Duration.ZERO),
        get(name + ".maxNumRecordsPerTask", Settings::positiveLong).orElse(DEFAULT_ROWS_PER_TASK),
        get(name + ".maxNumParallelBuckets", Settings::positiveInt).orElse(Integer.MAX_VALUE),
        layout.sortBy());
  }

  private Metrics metrics(String level) {
    Map<String, MetricRule> rules = new HashMap<>();
    aggregations.forEach((metric, aggregation) -> rules.put(metric, MetricRule.of(aggregation)));
    for (Parameter parameter : parameters) {
      if (parameter.level().equals(level)) {
        MetricRule rule = rules.getOrDefault(parameter.metric(), MetricRule.SUM);
        get(parameter.key(), value -> with(rule, parameter, value))
            .ifPresent(tuned -> rules.put(parameter.metric(), tuned));
      }
    }
    Metrics metrics =
        new Metrics(
            rules.entrySet().stream()
                .map(e -> new Metric(e.getKey(), e.getValue(), null))
                .toList());
    return metrics.withAnswers(answers(metrics));
  }

  private static MetricRule with(MetricRule rule, Parameter parameter, String value) {
    Aggregation aggregation = rule.aggregation();
    boolean theta = aggregation == Aggregation.THETA_SKETCH;
    if ((theta && parameter.name().equals("nominalEntries"))
        || (aggregation == Aggregation.KLL && parameter.name().equalsIgnoreCase("K"))) {
      return new MetricRule(aggregation, Settings.positiveInt(value), rule.samplingProbability());
    }
    if (theta && parameter.name().equals("samplingProbability")) {
      Float probability = Floats.tryParse(value.strip());
      return new MetricRule(
          aggregation, rule.size(), probability == null ? Float.NaN : probability);
    }
    throw new InvalidInputException(
        "the aggregationType of '%s' is %s, which has no parameter '%s'"
            .formatted(parameter.metric(), aggregation.pinotName(), parameter.name()));
  }

  /** Rows that were rolled up, or erased by a concat, can be equal without being duplicates. */
  private static void checkDedupSeesWholeRows(List<MergeLevel> levels) {
    String blurring = null;
    for (MergeLevel level : levels) {
      if (blurring != null && level.spec().type() == MergeType.DEDUP) {
        throw invalid(
            level.name() + ".mergeType",
            "dedup would drop distinct rows that level '%s' made alike; dedup at a lower level"
                .formatted(blurring));
      }
      MergeType type = level.spec().type();
      if (type == MergeType.ROLLUP
          || (type == MergeType.CONCAT && !level.spec().changes().erased().isEmpty())) {
        blurring = level.name();
      }
    }
  }

  private void checkRetention(List<MergeLevel> levels, Duration expiryBuffer, Duration retention) {
    String kept = "the retention (retentionTimeValue) is " + describe(retention);
    if (expiryBuffer.compareTo(retention) >= 0) {
      throw invalid(
          "retentionExpiryBufferPeriod",
          "it is %s and %s, so nothing would be merged".formatted(describe(expiryBuffer), kept));
    }
    for (MergeLevel level : levels) {
      Duration bucket = Duration.ofMillis(level.bucket().nominalMs());
      if (level.spec().type() == MergeType.ROLLUP
          && bucket.plus(level.buffer()).compareTo(retention) > 0) {
        throw invalid(
            level.name() + ".bufferTimePeriod",
            ("rows wait for a buffer of %s after a bucket of %s, but %s, so they would be deleted"
                    + " before they are rolled up")
                .formatted(describe(level.buffer()), level.bucket(), kept));
      }
      if (level.spec().type() == MergeType.ROLLUP
          && bucket.plus(level.buffer()).plus(expiryBuffer).compareTo(retention) > 0) {
        throw invalid(
            "retentionExpiryBufferPeriod",
            "it is %s and %s, so rows would be left to expire before level '%s' rolls them up"
                .formatted(describe(expiryBuffer), kept, level.name()));
      }
    }
  }

  private static String describe(Duration period) {
    String text =
        "%sd%sh%sm%ss"
            .formatted(
                period.toDays(),
                period.toHoursPart(),
                period.toMinutesPart(),
                period.toSecondsPart())
            .replaceAll("(?<!\\d)0[dhms]", "");
    return text.isEmpty() ? "0d" : text;
  }

  private <T> Optional<T> get(String key, Function<String, T> parser) {
    return new Settings(keys).get(key, parser);
  }

  private static InvalidInputException invalid(String key, String problem) {
    return new InvalidInputException(key + ": " + problem);
  }
}
