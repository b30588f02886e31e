package dev.cuvee.format.merge;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.time.TimeGrain;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/** Refuses the parts of a {@link MergeSpec} that do not suit its table. */
record SpecCheck(Schema schema, SegmentSchema stored, MergeType type) {
  void verify(Metrics metrics, RowChanges changes, OutputLayout layout) {
    TimeGrain rounding = changes.rounding();
    if (stored.time() == null
        && (type != MergeType.CONCAT || layout.bucket() != null || rounding != null)) {
      throw new InvalidInputException("A %s merge by time needs a time column".formatted(type));
    }
    checkMetrics(metrics, changes.erased());
    if (metrics.answers() != null) {
      metrics.answers().check(schema, metrics);
    }
    for (String name : changes.erased()) {
      if (isTime(field("eraseDimensionValues", name))) {
        throw new InvalidSpecException(
            "eraseDimensionValues", "names '%s', which is the time column", name);
      }
    }
    layout.sortedBy().forEach(name -> checkKey("sortedColumn", name));
    layout.partitions().forEach(by -> checkKey("segmentPartitionConfig", by.column()));
    if (rounding != null) {
      checkRounding(rounding, Objects.requireNonNull(stored.time()));
    }
    if (changes.filter() != null) {
      RowFilter unused = RowFilter.parse(changes.filter(), stored);
    }
    if (layout.sharding() != null) {
      checkSharding(layout.sharding());
    }
  }

  private void checkMetrics(Metrics metrics, List<String> erased) {
    for (Metric metric : metrics.defined()) {
      String setting = metric.name() + ".aggregationType";
      FieldSpec field = field(setting, metric.name());
      if (field.role() != FieldRole.METRIC) {
        throw new InvalidInputException(
            "%s is set, but '%s' is not a metric".formatted(setting, metric.name()));
      }
      if (metric.source() != null) {
        FieldSpec source =
            metric.source().equals(Metric.ONE)
                ? FieldSpec.metric("one", DataType.LONG)
                : field("fieldName", metric.source());
        checkSource(field, source, metric.aggregation());
      }
    }
    for (FieldSpec field : schema.fields()) {
      Aggregation aggregation = metrics.get(field.name()).aggregation();
      boolean folded =
          type == MergeType.ROLLUP
              && field.role() == FieldRole.METRIC
              && !erased.contains(field.name());
      if ((folded || metrics.find(field.name()).isPresent())
          && !aggregation.accepts(field.dataType())) {
        throw new InvalidInputException(
            "%s.aggregationType is %s, which cannot roll up a %s metric"
                .formatted(field.name(), aggregation.pinotName(), field.dataType()));
      }
    }
  }

  private static void checkSource(FieldSpec metric, FieldSpec source, Aggregation aggregation) {
    DataType type = source.dataType();
    boolean number = type.isNumeric() || type == DataType.BOOLEAN || type == DataType.TIMESTAMP;
    boolean suits =
        switch (aggregation) {
          case AVG, COUNT -> false;
          case THETA_SKETCH, HLL -> true;
          case KLL -> number || type == DataType.BYTES;
          default -> metric.dataType() == DataType.BYTES ? type == DataType.BYTES : number;
        };
    if (!suits || !source.singleValue()) {
      throw new InvalidInputException(
          "The %s of the %s metric '%s' cannot be taken from the %s%s field '%s'"
              .formatted(
                  aggregation.pinotName(),
                  metric.dataType(),
                  metric.name(),
                  source.singleValue() ? "" : "multi-value ",
                  type,
                  source.name()));
    }
  }

  private void checkKey(String setting, String name) {
    FieldSpec field = field(setting, name);
    if (!field.singleValue()) {
      throw new InvalidSpecException(setting, "names '%s', which is multi-value", name);
    }
    if (type == MergeType.ROLLUP && field.role() == FieldRole.METRIC) {
      throw new InvalidSpecException(
          setting, "names the metric '%s', which a rollup changes", name);
    }
  }

  private void checkSharding(Sharding sharding) {
    for (String name : sharding.columns()) {
      FieldSpec field = field("partitionDimensions", name);
      if (field.role() == FieldRole.METRIC || isTime(field)) {
        throw new InvalidSpecException(
            "partitionDimensions", "names '%s', which is not a dimension", name);
      }
      if (sharding.kind() == Sharding.Kind.RANGE && !field.singleValue()) {
        throw new InvalidInputException(
            "Range partitioning cannot use '%s', which is multi-value".formatted(name));
      }
    }
  }

  /** If the column cannot hold a rounded time, every rollup would move its rows further back. */
  private void checkRounding(TimeGrain rounding, TimeColumn time) {
    ColumnVector probe = new ColumnVector(stored.column(time.name()));
    long start = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();
    long stride = Duration.ofDays(17).plusSeconds(18_437).plusMillis(123).toMillis();
    for (int sample = 0; sample < 48; sample++) {
      long rounded = rounding.floor(asStored(start + sample * stride, time, probe));
      if (asStored(rounded, time, probe) != rounded) {
        throw new InvalidSpecException(
            "roundBucketTimePeriod",
            "%s gives times such as %s, which '%s' cannot hold as %s",
            rounding,
            Instant.ofEpochMilli(rounded),
            time.name(),
            time.format());
      }
    }
  }

  private static long asStored(long millis, TimeColumn time, ColumnVector probe) {
    try {
      time.add(millis, probe.clear());
      return time.millis(probe)[0];
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new InvalidInputException(
          "The %s column '%s' cannot hold times as %s"
              .formatted(probe.column().type(), time.name(), time.format()));
    }
  }

  private boolean isTime(FieldSpec field) {
    return stored.time() != null && stored.time().name().equals(field.name());
  }

  private FieldSpec field(String setting, String name) {
    return schema
        .field(name)
        .orElseThrow(
            () ->
                new InvalidSpecException(setting, "names '%s', which is not in the schema", name));
  }
}
