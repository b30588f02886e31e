package dev.cuvee.broker.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** A call of a function in a syntax tree, and the SQL that is made of its parts. */
public record FunctionCall(ObjectNode node, Scope scope) {
  /** In lower case. */
  public String name() {
    return node.path("function_name").asText().toLowerCase(Locale.ROOT);
  }

  public List<JsonNode> arguments() {
    return Expressions.arguments(node);
  }

  public boolean isDistinct() {
    return node.path("distinct").asBoolean();
  }

  /** The SQL of another aggregate over the same rows: it keeps this call's FILTER and OVER. */
  public String over(String aggregate, Parser parser) throws SQLException, IOException {
    ObjectNode other = parser.parseExpression(aggregate);
    ObjectNode copy = node.deepCopy();
    for (String part : List.of("function_name", "qualified_name", "schema", "arguments")) {
      copy.set(part, other.get(part));
    }
    copy.put("distinct", isDistinct() || other.path("distinct").asBoolean());
    return parser.printExpression(copy);
  }

  /** Puts another expression in its place. The answer's column keeps its name. */
  public void replace(String sql, Parser parser) throws SQLException, IOException {
    scope.replace(node, parser.parseExpression(sql), parser);
  }
}
