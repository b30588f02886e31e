package dev.cuvee.broker.sql;

import static dev.cuvee.broker.syntax.SqlText.literal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.syntax.Scope;
import dev.cuvee.broker.syntax.Scope.Source;
import dev.cuvee.broker.syntax.SyntaxTree;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Turns a statement's WHERE clauses into a test of one column's bounds: {@code t > 5} becomes
 * {@code hi > 5}. DuckDB runs that test, so it casts and compares as the query will. What is not
 * understood here becomes {@code true}, which keeps the segment.
 */
final class Pruning {
  private static final String KEEP = "true";
  static final int MAX_LISTED_VALUES = 100;

  /** Each gives the same value every time within one query. */
  private static final Pattern STEADY_FUNCTIONS =
      Pattern.compile(
          "[-+*/]|//|now|trunc|epoch|epoch_[mun]s|date_trunc|strptime|strftime|make_date"
              + "|to_(timestamp|years|months|weeks|days|hours|minutes|seconds|milliseconds)");

  private static final Set<String> STEADY_CLASSES = Set.of("CONSTANT", "CAST", "TYPE", "FUNCTION");

  private final Source source;
  private final String column;
  private final Parser parser;

  private Pruning(Source source, String column, Parser parser) {
    this.source = source;
    this.column = column;
    this.parser = parser;
  }

  /** A query for the positions of the segments that no mention of the table can use. */
  static String skippable(SyntaxTree tree, SegmentRanges bounds, Parser parser)
      throws SQLException {
    List<String> tests = new ArrayList<>();
    for (Scope scope : tree.scopes()) {
      for (Source source : scope.sources()) {
        if (source.table().equalsIgnoreCase(bounds.table())) {
          JsonNode where = scope.query().path("where_clause");
          tests.add(
              filtersDirectly(scope)
                  ? new Pruning(source, bounds.column(), parser).test(where)
                  : KEEP);
        }
      }
    }
    return """
        SELECT i // 2 FROM (
          SELECT i, max(if(low, v, NULL)) AS lo, max(if(low, NULL, v)) AS hi FROM (
            SELECT (n - 1) // 2 * 2 AS i, n %% 2 = 1 AS low, CAST(nullif(text, '') AS %s) AS v
            FROM unnest(string_split(%s, chr(10))) WITH ORDINALITY u(text, n))
          GROUP BY i)
        WHERE NOT (%s)"""
        .formatted(
            bounds.type(), literal(String.join("\n", bounds.ranges())), String.join(" OR ", tests));
  }

  /** The columns that a WHERE clause reads, in lower case, if it could prune by them. */
  static List<String> candidates(SyntaxTree tree) {
    return tree.scopes().stream()
        .filter(Pruning::filtersDirectly)
        .flatMap(scope -> scope.query().path("where_clause").findValues("column_names").stream())
        .map(path -> SyntaxTree.lowerCase(path.path(path.size() - 1)))
        .distinct()
        .toList();
  }

  /** A join or a sample sees the rows before WHERE does. */
  static boolean filtersDirectly(Scope scope) {
    JsonNode from = scope.query().path("from_table");
    return from.path("type").asText().equals("BASE_TABLE")
        && !from.hasNonNull("sample")
        && !scope.query().hasNonNull("sample");
  }

  private String test(JsonNode condition) throws SQLException {
    JsonNode left = condition.path("left");
    JsonNode right = condition.path("right");
    JsonNode children = condition.path("children");
    return switch (condition.path("type").asText()) {
      case "CONJUNCTION_AND" -> join(children, " AND ");
      case "CONJUNCTION_OR" -> join(children, " OR ");
      case "COMPARE_LESSTHAN" -> less(left, "<", right);
      case "COMPARE_LESSTHANOREQUALTO" -> less(left, "<=", right);
      case "COMPARE_GREATERTHAN" -> less(right, "<", left);
      case "COMPARE_GREATERTHANOREQUALTO" -> less(right, "<=", left);
      case "COMPARE_EQUAL" -> between(left, right, right);
      case "COMPARE_BETWEEN" ->
          between(condition.path("input"), condition.path("lower"), condition.path("upper"));
      case "COMPARE_IN" -> children.size() > MAX_LISTED_VALUES ? KEEP : in(children);
      default -> KEEP;
    };
  }

  private String join(JsonNode conditions, String operator) throws SQLException {
    List<String> tests = new ArrayList<>();
    for (JsonNode condition : conditions) {
      tests.add(test(condition));
    }
    return "(" + String.join(operator, tests) + ")";
  }

  private String in(JsonNode operands) throws SQLException {
    List<String> tests = new ArrayList<>();
    for (int index = 1; index < operands.size(); index++) {
      tests.add(between(operands.get(0), operands.get(index), operands.get(index)));
    }
    return "(" + String.join(" OR ", tests) + ")";
  }

  private String between(JsonNode value, JsonNode lower, JsonNode upper) throws SQLException {
    return "(" + less(lower, "<=", value) + " AND " + less(value, "<=", upper) + ")";
  }

  private String less(JsonNode left, String operator, JsonNode right) throws SQLException {
    if (source.isColumn(left, column) && isSteady(right)) {
      return "lo %s (%s)".formatted(operator, parser.printExpression(right));
    }
    if (source.isColumn(right, column) && isSteady(left)) {
      return "(%s) %s hi".formatted(parser.printExpression(left), operator);
    }
    return KEEP;
  }

  private static boolean isSteady(JsonNode expression) {
    return expression.findValuesAsText("class").stream().allMatch(STEADY_CLASSES::contains)
        && expression.findValuesAsText("schema").stream().allMatch(String::isEmpty)
        && expression.findValuesAsText("function_name").stream()
            .allMatch(STEADY_FUNCTIONS.asMatchPredicate());
  }
}
