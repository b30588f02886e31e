package dev.cuvee.broker.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** A call of a function in a syntax tree, and the SQL that is made of its parts. */
record FunctionCall(ObjectNode node, Scope scope) {
  /** In lower case. */
  String name() {
    return node.path("function_name").asText().toLowerCase(Locale.ROOT);
  }

  List<JsonNode> arguments() {
    return node.path("arguments").valueStream().map(named -> named.path("expression")).toList();
  }

  boolean isDistinct() {
    return node.path("distinct").asBoolean();
  }

  /** The SQL of another aggregate over the same rows: it keeps this call's FILTER and OVER. */
  String over(String aggregate, Parser parser) throws SQLException, IOException {
    ObjectNode other = parser.parseExpression(aggregate);
    ObjectNode copy = node.deepCopy();
    for (String part : List.of("function_name", "qualified_name", "schema", "arguments")) {
      copy.set(part, other.get(part));
    }
    copy.put("distinct", isDistinct() || other.path("distinct").asBoolean());
    return parser.printExpression(copy);
  }

  /** Puts another expression in its place. The answer's column keeps its name. */
  void replace(String sql, Parser parser) throws SQLException, IOException {
    if (scope.query().path("select_list") instanceof ArrayNode items) {
      for (JsonNode item : items) {
        if (item.path("alias").asText().isEmpty() && holdsThisCall(item)) {
          ((ObjectNode) item).put("alias", parser.printExpression(item));
        }
      }
    }
    ObjectNode replacement = parser.parseExpression(sql).put("alias", node.path("alias").asText());
    node.removeAll().setAll(replacement);
  }

  @SuppressWarnings("ReferenceEquality") // An equal call elsewhere is another call.
  private boolean holdsThisCall(JsonNode tree) {
    return tree == node || tree.valueStream().anyMatch(this::holdsThisCall);
  }
}
