package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.arguments;
import static dev.cuvee.broker.syntax.Expressions.function;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.view.JavaFunctions;
import dev.cuvee.broker.view.TableView.Column;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.segment.HelperColumn;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * The approximate aggregates, which read the sketches of rolled-up rows and the raw rows' values.
 */
final class SketchRules {
  /**
   * Rounds a value to within 0.01% of itself. However many raw rows there are, they then reach Java
   * as a short histogram.
   */
  private static final String COARSE_VALUE =
      "if(#1 = 0, 0, sign(#1) * exp(trunc(ln(abs(#1::DOUBLE)) * 10000) / 10000))";

  private final Mention mention;
  private final Needs needs;
  private final Parser parser;

  SketchRules(Mention mention, Needs needs, Parser parser) {
    this.mention = mention;
    this.needs = needs;
    this.parser = parser;
  }

  /** Empty if the call is of no sketch's concern. */
  Optional<JsonNode> rewrite(JsonNode call) {
    List<JsonNode> arguments = arguments(call);
    Column column =
        arguments.stream().findFirst().flatMap(mention.references()::columnOf).orElse(null);
    if (column == null) {
      return Optional.empty();
    }
    if (!mention.isMetric(column)) {
      return has(HelperColumn.DISTINCT, column) && arguments.size() == 1
          ? distinctCount(call, column)
          : Optional.empty();
    }
    if (column.type().equals("BLOB")) {
      return ofStoredSketches(call, column);
    }
    return call.path("distinct").asBoolean() ? Optional.empty() : percentile(call, column);
  }

  /** A metric of BYTES is a sketch in every row, so its own function needs no change. */
  private Optional<JsonNode> ofStoredSketches(JsonNode call, Column metric) {
    Aggregation aggregation =
        Objects.requireNonNull(mention.rollups().metrics().get(metric.name()));
    if (!aggregation.pinotName().equalsIgnoreCase(FunctionKinds.nameOf(call))) {
      return Optional.empty();
    }
    needs.read(metric);
    return Optional.of(call);
  }

  private Optional<JsonNode> distinctCount(JsonNode call, Column dimension) {
    String name = FunctionKinds.nameOf(call);
    JsonNode value = arguments(call).get(0);
    if (name.matches("distinctcount|distinctcountbitmap")
        || (name.equals("count") && call.path("distinct").asBoolean())) {
      String cause =
          "a rollup keeps only a sketch of %s, which gives its distinct count within 2%%"
              .formatted(dimension.name());
      needs.require(
          dimension.name(),
          new Refusal(cause, call, over(call, "approx_count_distinct(#1)", value)));
    }
    if (!name.matches("approxcountdistinct|distinctcounthll|distinctcountthetasketch")) {
      return Optional.empty();
    }
    JsonNode sketches = needs.helper(dimension, HelperColumn.DISTINCT, "the distinct count");
    return Optional.of(
        parser.build(
            JavaFunctions.DISTINCT + "(coalesce(#1, ''), coalesce(#2, ''))",
            over(call, "string_agg(to_base64(#1), ',')", sketches),
            over(call, "string_agg(DISTINCT '=' || to_base64(encode(#1::VARCHAR)), ',')", value)));
  }

  private Optional<JsonNode> percentile(JsonNode call, Column metric) {
    String name = FunctionKinds.nameOf(call);
    List<JsonNode> arguments = arguments(call);
    JsonNode value = arguments.get(0);
    if (name.equals("median")) {
      throw inexact(call, metric, over(call, "approx_quantile(#1, 0.5)", value));
    }
    if (arguments.size() != 2) {
      return Optional.empty();
    }
    JsonNode share = arguments.get(1);
    return switch (name) {
      case "quantile", "quantilecont", "quantiledisc", "reservoirquantile" ->
          throw inexact(call, metric, over(call, "approx_quantile(#1, #2)", value, share));
      case "percentile" ->
          throw inexact(call, metric, over(call, "percentileEst(#1, #2)", value, share));
      case "approxquantile" -> Optional.of(quantiles(call, metric, share));
      case "percentileest", "percentiletdigest", "percentilekll" ->
          Optional.of(estimate(call, metric, parser.build("#1 / 100", needs.key(share)), "true"));
      default -> Optional.empty();
    };
  }

  /** As in DuckDB, the result has the metric's type, and a list of shares gives a list. */
  private JsonNode quantiles(JsonNode call, Column metric, JsonNode share) {
    if (!function(share).equals("list_value")) {
      return parser.build(
          "#1::" + metric.type(), estimate(call, metric, needs.key(share), "false"));
    }
    JsonNode list = parser.build("[]");
    for (JsonNode each : arguments(share)) {
      list = parser.build("list_append(#1, #2)", list, quantiles(call, metric, each));
    }
    return list;
  }

  private JsonNode estimate(JsonNode call, Column metric, JsonNode fraction, String pinotRank) {
    if (!has(HelperColumn.PERCENTILES, metric)) {
      throw noSketch(metric);
    }
    JsonNode sketches = needs.helper(metric, HelperColumn.PERCENTILES, "the percentiles");
    JsonNode coarse = parser.build(COARSE_VALUE, arguments(call).get(0));
    return parser.build(
        JavaFunctions.PERCENTILE
            + "(coalesce(#1, ''), coalesce(#2::VARCHAR, '{}'), #3::DOUBLE, "
            + pinotRank
            + ")",
        over(call, "string_agg(to_base64(#1), ',')", sketches),
        over(call, "histogram(if(#1 IS NULL, #2, NULL))", sketches, coarse),
        fraction);
  }

  private NeedsRawRows inexact(JsonNode call, Column metric, JsonNode remedy) {
    String cause =
        "an exact %s of %s needs the single loaded values, and a rollup keeps a sketch that is within 1%%"
            .formatted(function(call), metric.name());
    return has(HelperColumn.PERCENTILES, metric)
        ? new NeedsRawRows(new Refusal(cause, call, remedy))
        : noSketch(metric);
  }

  private static NeedsRawRows noSketch(Column metric) {
    return new NeedsRawRows(
        "a rollup keeps the percentiles of %1$s only with --percentiles %1$s"
            .formatted(metric.name()));
  }

  private boolean has(HelperColumn kind, Column owner) {
    return mention.view().hasHelper(kind.nameBeside(owner.name()));
  }

  private JsonNode over(JsonNode call, String template, JsonNode... parts) {
    return AggregateRules.over(call, parser.build(template, parts));
  }
}
