package dev.cuvee.format.merge;

import com.google.errorprone.annotations.FormatMethod;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.TimeColumn;
import dev.cuvee.format.time.TimeGrain;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that the engine needs to know to merge some segments. A spec that could fail on a minion
 * cannot be built. {@link dev.cuvee.format.Json} reads and writes it.
 *
 * @param timeColumn null for a table without one, whose rows can only be filtered and sorted
 * @param bucket no output segment crosses one of its borders; null for no such cut
 * @param rounding what the time is rounded down to. A dedup never rounds
 * @param metrics each metric's rule; a metric without one is summed
 * @param erased the columns that become null
 * @param sortedBy the columns that order the rows of a bucket and partition, nulls first
 */
public record MergeSpec(
    Schema schema,
    @Nullable String timeColumn,
    MergeType type,
    @Nullable TimeGrain bucket,
    @Nullable TimeGrain rounding,
    Map<String, MetricRule> metrics,
    List<String> erased,
    List<String> sortedBy,
    List<Partitioning> partitions,
    long maxRowsPerSegment,
    Reshaping reshaping) {

  /** The size of a segment, in Pinot and in Druid, unless a setting says otherwise. */
  public static final long DEFAULT_ROWS = 5_000_000;

  public MergeSpec(
      Schema schema,
      @Nullable String timeColumn,
      MergeType type,
      @Nullable TimeGrain bucket,
      @Nullable TimeGrain rounding,
      Map<String, MetricRule> metrics,
      List<String> erased,
      List<String> sortedBy,
      List<Partitioning> partitions,
      long maxRowsPerSegment) {
    this(
        schema,
        timeColumn,
        type,
        bucket,
        rounding,
        metrics,
        erased,
        sortedBy,
        partitions,
        maxRowsPerSegment,
        Reshaping.NONE);
  }

  public MergeSpec {
    rounding = type == MergeType.DEDUP ? null : rounding;
    metrics = Map.copyOf(metrics);
    erased = erased.stream().distinct().toList();
    sortedBy = sortedBy.stream().distinct().toList();
    partitions = List.copyOf(partitions);
    if (maxRowsPerSegment < 1) {
      throw invalid("maxNumRecordsPerSegment is %s; use a positive number", maxRowsPerSegment);
    }
    if (timeColumn == null && (type != MergeType.CONCAT || bucket != null || rounding != null)) {
      throw invalid("A %s merge by time needs a time column", type);
    }
    SegmentSchema stored = storedSchema(schema, timeColumn, metrics, partitions);
    checkMetrics(schema, type, metrics, erased);
    for (String name : erased) {
      if (field(schema, name, "eraseDimensionValues").name().equals(timeColumn)) {
        throw invalid("eraseDimensionValues names '%s', which is the time column", name);
      }
    }
    for (String name : sortedBy) {
      checkKey(field(schema, name, "sortedColumn"), "sortedColumn", type);
    }
    for (Partitioning partitioning : partitions) {
      String setting = "segmentPartitionConfig";
      checkKey(field(schema, partitioning.column(), setting), setting, type);
    }
    if (rounding != null) {
      checkRounding(rounding, stored);
    }
    ReshapingCheck.verify(reshaping, schema, stored, metrics);
  }

  public MergeSpec with(Reshaping other) {
    return with(metrics, other);
  }

  /** The same merge, with other rules and sources for its metrics. */
  public MergeSpec folding(Map<String, MetricRule> rules, Map<String, String> sources) {
    return with(rules, reshaping.filling(sources));
  }

  private MergeSpec with(Map<String, MetricRule> rules, Reshaping other) {
    return new MergeSpec(
        schema,
        timeColumn,
        type,
        bucket,
        rounding,
        rules,
        erased,
        sortedBy,
        partitions,
        maxRowsPerSegment,
        other);
  }

  public Optional<RowFilter> rowFilter() {
    return Optional.ofNullable(reshaping.filter())
        .map(json -> RowFilter.parse(json, storedSchema()));
  }

  /** How a table stores its fields. A metric that is averaged is DOUBLE from ingestion on. */
  public static SegmentSchema storedSchema(
      Schema schema,
      @Nullable String timeColumn,
      Map<String, MetricRule> metrics,
      List<Partitioning> partitions) {
    SegmentSchema plain = SegmentSchema.of(schema, timeColumn, partitions);
    List<Column> columns =
        plain.columns().stream()
            .map(
                column ->
                    column.type() == DataType.LONG
                            && ruleOf(metrics, column.name()).aggregation() == Aggregation.AVG
                        ? Column.of(column.name(), DataType.DOUBLE)
                        : column)
            .toList();
    return new SegmentSchema(columns, plain.metrics(), plain.time(), partitions);
  }

  /** The table's columns, without {@link HelperColumn helpers}. */
  public SegmentSchema storedSchema() {
    return storedSchema(schema, timeColumn, metrics, partitions);
  }

  public MetricRule rule(String metric) {
    return ruleOf(metrics, metric);
  }

  private static MetricRule ruleOf(Map<String, MetricRule> metrics, String metric) {
    return metrics.getOrDefault(metric, MetricRule.SUM);
  }

  private static void checkMetrics(
      Schema schema, MergeType type, Map<String, MetricRule> metrics, List<String> erased) {
    for (String name : metrics.keySet()) {
      if (field(schema, name, name + ".aggregationType").role() != FieldRole.METRIC) {
        throw invalid("%s.aggregationType is set, but '%s' is not a metric", name, name);
      }
    }
    for (FieldSpec field : schema.fields()) {
      Aggregation aggregation = ruleOf(metrics, field.name()).aggregation();
      boolean matters =
          (type == MergeType.ROLLUP && !erased.contains(field.name()))
              || metrics.containsKey(field.name());
      if (field.role() == FieldRole.METRIC && matters && !aggregation.accepts(field.dataType())) {
        throw invalid(
            "%s.aggregationType is %s, which cannot roll up a %s metric",
            field.name(), aggregation.pinotName(), field.dataType());
      }
    }
  }

  private static void checkKey(FieldSpec field, String setting, MergeType type) {
    if (!field.singleValue()) {
      throw invalid("%s names '%s', which is multi-value", setting, field.name());
    }
    if (type == MergeType.ROLLUP && field.role() == FieldRole.METRIC) {
      throw invalid("%s names the metric '%s', which a rollup changes", setting, field.name());
    }
  }

  /** A border that the column cannot hold would move its rows further back at every rollup. */
  public static void checkRounding(TimeGrain rounding, SegmentSchema stored) {
    TimeColumn time = Objects.requireNonNull(stored.time());
    ColumnVector probe = new ColumnVector(stored.column(time.name()));
    long start = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();
    long stride = Duration.ofDays(17).plusSeconds(18_437).plusMillis(123).toMillis();
    for (int sample = 0; sample < 48; sample++) {
      long border = rounding.floor(asStored(start + sample * stride, time, probe));
      if (asStored(border, time, probe) != border) {
        throw invalid(
            "roundBucketTimePeriod %s gives times such as %s, which '%s' cannot hold as %s",
            rounding, Instant.ofEpochMilli(border), time.name(), time.format());
      }
    }
  }

  private static long asStored(long millis, TimeColumn time, ColumnVector probe) {
    try {
      time.add(millis, probe.clear());
      return time.millis(probe)[0];
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw invalid(
          "The %s column '%s' cannot hold times as %s",
          probe.column().type(), time.name(), time.format());
    }
  }

  static FieldSpec field(Schema schema, String name, String setting) {
    return schema
        .field(name)
        .orElseThrow(() -> invalid("%s names '%s', which is not in the schema", setting, name));
  }

  @FormatMethod
  static InvalidInputException invalid(String format, Object... arguments) {
    return new InvalidInputException(format.formatted(arguments));
  }
}
