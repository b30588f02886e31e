package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.arguments;
import static dev.cuvee.broker.syntax.Expressions.function;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.broker.syntax.Expressions;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.segment.HelperColumn;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The allow-list of aggregates, and what each becomes over rolled-up rows. */
final class AggregateRules {
  private final Mention mention;
  private final Needs needs;
  private final Parser parser;
  private final Function<String, String> explain;

  AggregateRules(Mention mention, Needs needs, Parser parser, Function<String, String> explain) {
    this.mention = mention;
    this.needs = needs;
    this.parser = parser;
    this.explain = explain;
  }

  void read(JsonNode call) {
    needs.key(call.path("filter"));
    if (call.path("export_state").asBoolean()) {
      throw unknown(call);
    }
    Optional<JsonNode> rewritten =
        firstOrLast(call).or(() -> new SketchRules(mention, needs, parser).rewrite(call));
    if (rewritten.isEmpty()) {
      needs.key(call.path("order_bys"));
      if (FunctionKinds.ignoresRepeats(call) && !mention.readsMetric(call.path("arguments"))) {
        needs.key(call.path("arguments"));
        return;
      }
    }
    needs.replace(call, rewritten.orElseGet(() -> ofTotals(call)));
  }

  private JsonNode ofTotals(JsonNode call) {
    String name = FunctionKinds.nameOf(call);
    List<JsonNode> arguments = arguments(call);
    if (name.equals("countstar")) {
      return count(call, needs.rows());
    }
    boolean isExtreme = name.matches("min|max|minmaxrange");
    if (arguments.size() != 1 || (call.path("distinct").asBoolean() && !isExtreme)) {
      throw unknown(call);
    }
    JsonNode value = arguments.get(0);
    Totals totals = new Totals(mention, needs, parser, explain);
    Extremes extremes = new Extremes(mention, needs, parser);
    return switch (name) {
      case "count" -> count(call, totals.count(value));
      case "sum" -> over(call, "sum(#1)", totals.sum(value));
      case "fsum", "kahansum", "sumkahan" -> over(call, "fsum(#1)", totals.sum(value));
      case "countif" ->
          over(call, "sum(#1::BOOLEAN::INTEGER * #2)", needs.key(value), needs.rows());
      case "avg", "mean", "favg" ->
          parser.build(
              "#1::DOUBLE / nullif(#2, 0)",
              over(call, "sum(#1)", totals.sum(value)),
              over(call, "sum(#1)", totals.count(value)));
      case "min" -> over(call, "min(#1)", extremes.least(value));
      case "max" -> over(call, "max(#1)", extremes.greatest(value));
      case "minmaxrange" ->
          parser.build(
              "#1::DOUBLE - #2::DOUBLE",
              over(call, "max(#1)", extremes.greatest(value)),
              over(call, "min(#1)", extremes.least(value)));
      default -> throw unknown(call);
    };
  }

  /** A first or last value goes by the time at which it was seen, before any rounding. */
  @SuppressWarnings("ReferenceEquality")
  private Optional<JsonNode> firstOrLast(JsonNode call) {
    String name = FunctionKinds.nameOf(call);
    List<JsonNode> arguments = arguments(call);
    boolean isFirst = name.matches("firstwithtime|argmin|minby");
    if (!(isFirst || name.matches("lastwithtime|argmax|maxby"))
        || !FunctionKinds.ignoresRepeats(call)
        || arguments.size() < 2
        || !mention.isTime(arguments.get(1))) {
      return Optional.empty();
    }
    return mention
        .references()
        .columnOf(arguments.get(0))
        .filter(mention::isMetric)
        .map(
            metric -> {
              String which = isFirst ? "first" : "last";
              if (mention.rollups().metrics().get(metric.name())
                  != (isFirst ? Aggregation.FIRST_WITH_TIME : Aggregation.LAST_WITH_TIME)) {
                throw new NeedsRawRows(
                    "a rollup keeps the %1$s value of %2$s only with --aggregate %2$s=%1$s"
                        .formatted(which, metric.name()));
              }
              JsonNode time = needs.helper(metric, HelperColumn.TIME, "the " + which + " value");
              return Expressions.substitute(
                  call, node -> Optional.of(time).filter(seen -> node == arguments.get(1)));
            });
  }

  private JsonNode count(JsonNode call, JsonNode rows) {
    return parser.build("coalesce(#1, 0)::BIGINT", over(call, "sum(#1)", rows));
  }

  private JsonNode over(JsonNode call, String template, JsonNode... parts) {
    return over(call, parser.build(template, parts));
  }

  /** Makes another aggregate read the rows that the call's FILTER keeps. */
  static JsonNode over(JsonNode call, JsonNode aggregate) {
    return ((ObjectNode) aggregate).set("filter", call.get("filter"));
  }

  private static NeedsRawRows unknown(JsonNode call) {
    return new NeedsRawRows(
        "%s(%s...) needs the single loaded values, and a rollup keeps only their count, sum, minimum and maximum"
            .formatted(function(call), call.path("distinct").asBoolean() ? "DISTINCT " : ""));
  }
}
