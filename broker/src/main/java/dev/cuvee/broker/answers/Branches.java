package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.arguments;
import static dev.cuvee.broker.syntax.Expressions.function;
import static dev.cuvee.broker.syntax.Expressions.is;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import dev.cuvee.broker.syntax.Expressions;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a CASE or an {@code if} whose conditions have one result for each stored row. */
final class Branches {
  private Branches() {}

  /** The results, with that of ELSE last. None if the expression is not a choice. */
  static List<JsonNode> results(JsonNode expression) {
    if (is(expression, "CASE")) {
      return Stream.concat(
              expression.path("case_checks").valueStream().map(check -> check.path("then_expr")),
              Stream.of(expression.path("else_expr")))
          .toList();
    }
    return isIf(expression) ? arguments(expression).subList(1, 3) : List.of();
  }

  static List<JsonNode> conditions(JsonNode choice) {
    return isIf(choice)
        ? arguments(choice).subList(0, 1)
        : choice.path("case_checks").valueStream().map(check -> check.path("when_expr")).toList();
  }

  /** The same choice between other results. */
  static JsonNode with(JsonNode choice, List<JsonNode> results) {
    IdentityHashMap<JsonNode, JsonNode> replacements = new IdentityHashMap<>();
    Streams.forEachPair(results(choice).stream(), results.stream(), replacements::put);
    return Expressions.substitute(choice, node -> Optional.ofNullable(replacements.get(node)));
  }

  private static boolean isIf(JsonNode expression) {
    return function(expression).equals("if") && arguments(expression).size() == 3;
  }
}
