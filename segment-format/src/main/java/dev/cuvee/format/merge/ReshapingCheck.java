package dev.cuvee.format.merge;

import static dev.cuvee.format.merge.MergeSpec.field;
import static dev.cuvee.format.merge.MergeSpec.invalid;

import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.SegmentSchema;
import java.util.Map;
import java.util.Objects;

/** Refuses a reshaping that does not suit its table. */
final class ReshapingCheck {
  private ReshapingCheck() {}

  static void verify(
      Reshaping reshaping, Schema schema, SegmentSchema stored, Map<String, MetricRule> rules) {
    if (reshaping.filter() != null) {
      RowFilter unused = RowFilter.parse(reshaping.filter(), stored);
    }
    reshaping
        .sources()
        .forEach(
            (metric, source) ->
                checkSource(
                    field(schema, metric, "metricsSpec"),
                    source.equals(Reshaping.ONE)
                        ? FieldSpec.metric("one", DataType.LONG)
                        : field(schema, source, "fieldName"),
                    rules.getOrDefault(metric, MetricRule.SUM).aggregation()));
    Sharding sharding = reshaping.sharding();
    if (sharding == null) {
      return;
    }
    for (String name : sharding.columns()) {
      FieldSpec field = field(schema, name, "partitionDimensions");
      if (field.role() == FieldRole.METRIC
          || name.equals(Objects.requireNonNull(stored.time()).name())) {
        throw invalid("partitionDimensions names '%s', which is not a dimension", name);
      }
      if (sharding.kind() == Sharding.Kind.RANGE && !field.singleValue()) {
        throw invalid("Range partitioning cannot use '%s', which is multi-value", name);
      }
    }
  }

  private static void checkSource(FieldSpec metric, FieldSpec source, Aggregation aggregation) {
    if (metric.role() != FieldRole.METRIC) {
      throw invalid("metricsSpec names '%s', which is not a metric", metric.name());
    }
    DataType type = source.dataType();
    boolean number = type.isNumeric() || type == DataType.BOOLEAN || type == DataType.TIMESTAMP;
    boolean suits =
        metric.dataType() == DataType.BYTES
            ? type == DataType.BYTES
                || aggregation == Aggregation.THETA_SKETCH
                || aggregation == Aggregation.HLL
                || (aggregation == Aggregation.KLL && number)
            : number;
    if (!suits
        || !source.singleValue()
        || aggregation == Aggregation.AVG
        || aggregation == Aggregation.COUNT) {
      throw invalid(
          "The %s of the %s metric '%s' cannot be taken from the %s%s field '%s'",
          aggregation.pinotName(),
          metric.dataType(),
          metric.name(),
          source.singleValue() ? "" : "multi-value ",
          type,
          source.name());
    }
  }
}
