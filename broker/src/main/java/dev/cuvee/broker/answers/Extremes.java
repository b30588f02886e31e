package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.arguments;
import static dev.cuvee.broker.syntax.Expressions.castType;
import static dev.cuvee.broker.syntax.Expressions.descendants;
import static dev.cuvee.broker.syntax.Expressions.function;
import static dev.cuvee.broker.syntax.Expressions.is;
import static dev.cuvee.broker.syntax.Expressions.type;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.syntax.Expressions;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.view.TableView.Column;
import dev.cuvee.format.segment.HelperColumn;
import java.util.List;
import java.util.function.Function;

/**
 * The least and greatest value of an expression over the loaded rows behind one stored row. If the
 * expression only rises or only falls with a metric, those lie at the metric's minimum and maximum.
 */
final class Extremes {
  private static final String MONOTONE =
      "floor|ceil|ceiling|trunc|round|sqrt|cbrt|ln|log2|log10|exp|sign|/|//";
  private static final String NUMBER_TYPES =
      "bigint|int8|long|hugeint|integer|int|int4|smallint|decimal|numeric|double|float8|float|real";

  private final Mention mention;
  private final Needs needs;
  private final Parser parser;

  Extremes(Mention mention, Needs needs, Parser parser) {
    this.mention = mention;
    this.needs = needs;
    this.parser = parser;
  }

  JsonNode least(JsonNode expression) {
    return isBare(expression)
        ? at(expression, this::minimum)
        : ofEnds("least(#1, #2, #3)", expression);
  }

  JsonNode greatest(JsonNode expression) {
    return isBare(expression)
        ? at(expression, this::maximum)
        : ofEnds("greatest(#1, #2, #3)", expression);
  }

  private boolean isBare(JsonNode expression) {
    return is(expression, "COLUMN_REF");
  }

  /** The third value is that of the loaded rows in which the metric was null, if there were any. */
  private JsonNode ofEnds(String template, JsonNode expression) {
    checkMonotone(expression);
    boolean fillsNulls =
        descendants(expression).anyMatch(node -> type(node).equals("OPERATOR_COALESCE"));
    JsonNode ofNulls =
        fillsNulls
            ? at(
                expression,
                metric ->
                    parser.build(
                        "if(#1 < #2, NULL, #3)",
                        needs.count(metric),
                        needs.rows(),
                        minimum(metric)))
            : parser.build("NULL");
    return parser.build(
        template, at(expression, this::minimum), at(expression, this::maximum), ofNulls);
  }

  private JsonNode minimum(Column metric) {
    return needs.helper(metric, HelperColumn.MIN, "the minimum");
  }

  private JsonNode maximum(Column metric) {
    return needs.helper(metric, HelperColumn.MAX, "the maximum");
  }

  private JsonNode at(JsonNode expression, Function<Column, JsonNode> value) {
    return Expressions.substitute(
        expression,
        node -> mention.references().columnOf(node).filter(mention::isMetric).map(value));
  }

  private void checkMonotone(JsonNode expression) {
    if (!mention.readsMetric(expression)) {
      needs.key(expression);
    } else if (!Branches.results(expression).isEmpty()) {
      Branches.conditions(expression).forEach(needs::key);
      Branches.results(expression).forEach(this::checkMonotone);
    } else if (castType(expression).matches(NUMBER_TYPES)) {
      checkMonotone(expression.path("child"));
    } else if (!isBare(expression)) {
      boolean isCoalesce = type(expression).equals("OPERATOR_COALESCE");
      List<JsonNode> operands =
          isCoalesce ? expression.path("children").valueStream().toList() : arguments(expression);
      boolean commutes = isCoalesce || function(expression).matches("[-+*]");
      if (operands.stream().filter(mention::readsMetric).count() != 1
          || !(commutes
              || (function(expression).matches(MONOTONE)
                  && mention.readsMetric(operands.get(0))))) {
        throw new NeedsRawRows(
            "a rollup keeps each metric's minimum and maximum, so min and max take one metric, or an expression that only rises or only falls with it");
      }
      operands.forEach(this::checkMonotone);
    }
  }
}
