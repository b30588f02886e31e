package dev.cuvee.controller.work.compaction;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.text.Settings;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An entry of {@code metricsSpec}.
 *
 * @param type of the metric, if it has to be added to the schema
 * @param source a column, which may be the metric itself, or {@link Metric#ONE}
 */
record Aggregator(
    @JsonProperty("name") String name,
    @JsonProperty("type") DataType type,
    @JsonProperty("rule") MetricRule rule,
    @JsonProperty("source") String source) {
  private static final Pattern NUMERIC =
      Pattern.compile("(long|double|float)(sum|min|max|first|last)");

  static Aggregator read(JsonSection json) {
    json.refuse("expression");
    String name = json.require("name", text -> text);
    String type = json.require("type", text -> text.strip().toLowerCase(Locale.ROOT));
    if (type.equals("count")) {
      return new Aggregator(name, DataType.LONG, MetricRule.SUM, Metric.ONE);
    }
    if (!json.text("timeColumn").orElse(RowFilter.TIME).equals(RowFilter.TIME)) {
      throw json.invalid("timeColumn", "only __time is supported");
    }
    Matcher numeric = NUMERIC.matcher(type);
    boolean isNumber = numeric.matches();
    return new Aggregator(
        name,
        isNumber ? DataType.valueOf(numeric.group(1).toUpperCase(Locale.ROOT)) : DataType.BYTES,
        isNumber ? numericRule(numeric.group(2)) : sketchRule(type, json),
        json.require("fieldName", text -> text));
  }

  private static MetricRule numericRule(String function) {
    return MetricRule.of(
        switch (function) {
          case "first" -> Aggregation.FIRST_WITH_TIME;
          case "last" -> Aggregation.LAST_WITH_TIME;
          default -> Aggregation.parse(function);
        });
  }

  private static MetricRule sketchRule(String type, JsonSection json) {
    return switch (type) {
      case "hyperunique", "hllsketchbuild", "hllsketchmerge" -> MetricRule.of(Aggregation.HLL);
      case "thetasketch" -> sized(Aggregation.THETA_SKETCH, json, "size");
      case "quantilesdoublessketch", "klldoublessketch" -> sized(Aggregation.KLL, json, "k");
      default ->
          throw json.invalid(
              "type",
              ("'%s' is not supported; use count, a long, double or float Sum, Min, Max, First or"
                      + " Last, hyperUnique, HLLSketchBuild, thetaSketch or quantilesDoublesSketch")
                  .formatted(json.text("type").orElseThrow()));
    };
  }

  private static MetricRule sized(Aggregation sketch, JsonSection json, String key) {
    return json.get(key, text -> new MetricRule(sketch, Settings.positiveInt(text), null))
        .orElse(MetricRule.of(sketch));
  }

  /** What the metric is to mean in a table that has this schema and these metrics so far. */
  Metric define(Schema schema, Metrics earlier) {
    boolean counts = source.equals(Metric.ONE);
    FieldSpec from = schema.field(source).orElse(null);
    if (!counts && from == null) {
      throw invalid("has the fieldName '%s', which the table lacks".formatted(source));
    }
    FieldSpec field = schema.field(name).orElse(null);
    if (field != null && field.role() != FieldRole.METRIC) {
      throw invalid("is a dimension of the table; give the metric another name");
    }
    Metric before = earlier.get(name);
    if (before.countsRows() && (counts || (!isDerived() && rule.equals(MetricRule.SUM)))) {
      return before; // In Druid's terms, a count goes on as the sum of itself.
    }
    if (isDerived() && field != null && field.defaultNullValue() != null) {
      throw invalid("has a defaultNullValue, so it cannot be derived; use another name");
    }
    Metric continued = before.withRule(rule);
    if (!isDerived() || source.equals(continued.source())) {
      return continued;
    }
    return new Metric(name, from == null ? rule : rule.forSource(from.dataType()), source);
  }

  boolean isDerived() {
    return !source.equals(name);
  }

  InvalidInputException invalid(String problem) {
    return new InvalidInputException("metricsSpec: '%s' %s".formatted(name, problem));
  }
}
