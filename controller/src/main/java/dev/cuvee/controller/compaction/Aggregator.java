package dev.cuvee.controller.compaction;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.merge.Reshaping;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.table.Settings;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An entry of {@code metricsSpec}.
 *
 * @param type of the metric, if it has to be added to the schema
 * @param source a column, which may be the metric itself, or {@link Reshaping#ONE}
 */
record Aggregator(String name, DataType type, MetricRule rule, String source) {
  private static final Pattern NUMERIC =
      Pattern.compile("(long|double|float)(sum|min|max|first|last)");

  static Aggregator read(JsonSection json) {
    json.refuse("expression");
    String name = json.require("name", text -> text);
    String type = json.require("type", text -> text.strip().toLowerCase(Locale.ROOT));
    if (type.equals("count")) {
      return new Aggregator(name, DataType.LONG, MetricRule.SUM, Reshaping.ONE);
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

  boolean isDerived() {
    return !source.equals(name);
  }

  InvalidInputException invalid(String problem) {
    return new InvalidInputException("metricsSpec: '%s' %s".formatted(name, problem));
  }
}
