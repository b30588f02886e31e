package dev.cuvee.broker.sql;

import static dev.cuvee.broker.syntax.SqlText.literal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.syntax.Expressions;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.syntax.Scope;
import dev.cuvee.broker.syntax.SyntaxTree;
import dev.cuvee.broker.view.TableView;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reads a text that is compared with BYTES as hexadecimal, the form in which answers show them.
 * DuckDB would compare with the text's own characters.
 */
final class HexLiterals {
  private static final Set<String> LIST_TESTS =
      Set.of("contains", "list_contains", "list_has", "array_contains", "array_has");

  private final List<TableView> views;
  private final Parser parser;

  HexLiterals(List<TableView> views, Parser parser) {
    this.views = views;
    this.parser = parser;
  }

  void rewrite(SyntaxTree tree) throws SQLException, IOException {
    if (views.stream()
        .flatMap(view -> view.columns().stream())
        .anyMatch(column -> column.type().startsWith("BLOB"))) {
      for (Scope scope : tree.scopes()) {
        visitChildren(scope.query(), scope);
      }
    }
  }

  /** A nested SELECT has a scope of its own, and is visited with that. */
  private void visitChildren(JsonNode node, Scope scope) throws SQLException, IOException {
    for (JsonNode child : node) {
      if (!child.path("type").asText().endsWith("_NODE")) {
        visitChildren(child, scope);
        visit(child, scope);
      }
    }
  }

  private void visit(JsonNode node, Scope scope) throws SQLException, IOException {
    String type = node.path("type").asText();
    if (node.path("class").asText().equals("COMPARISON")) {
      compare(node.path("left"), node.path("right"), scope);
      compare(node.path("right"), node.path("left"), scope);
    } else if (type.equals("COMPARE_BETWEEN") || type.equals("COMPARE_NOT_BETWEEN")) {
      compare(node.path("input"), node.path("lower"), scope);
      compare(node.path("input"), node.path("upper"), scope);
    } else if (type.equals("COMPARE_IN") || type.equals("COMPARE_NOT_IN")) {
      JsonNode operands = node.path("children");
      for (int index = 1; index < operands.size(); index++) {
        compare(operands.get(0), operands.get(index), scope);
        compare(operands.get(index), operands.get(0), scope);
      }
    } else if (LIST_TESTS.contains(SyntaxTree.lowerCase(node.path("function_name")))) {
      List<JsonNode> arguments = Expressions.arguments(node);
      if (arguments.size() == 2
          && storedType(arguments.get(0), scope).equals(Optional.of("BLOB[]"))) {
        replaceByBytes(arguments.get(1), scope);
      }
    }
  }

  private void compare(JsonNode operand, JsonNode text, Scope scope)
      throws SQLException, IOException {
    Optional<String> hex = hex(text);
    if (hex.isEmpty() || operand.path("class").asText().equals("CONSTANT")) {
      return;
    }
    Optional<String> type = storedType(operand, scope);
    if (type.isEmpty()) {
      // Only DuckDB knows the type of an expression, or of a subquery's column.
      replace(
          text,
          "cast_to_type(if(typeof(%1$s) = 'BLOB', %2$s, %3$s), %1$s)"
              .formatted(parser.printExpression(operand), escaped(hex.get()), literal(hex.get())),
          scope);
    } else if (type.get().equals("BLOB")) {
      replaceByBytes(text, scope);
    }
  }

  private void replaceByBytes(JsonNode text, Scope scope) throws SQLException, IOException {
    Optional<String> hex = hex(text);
    if (hex.isPresent()) {
      replace(text, "unhex(" + literal(hex.get()) + ")", scope);
    }
  }

  private void replace(JsonNode text, String sql, Scope scope) throws SQLException, IOException {
    scope.replace(text, parser.parseExpression(sql), parser);
  }

  /** The type of an expression that is a column of a table in this SELECT's FROM clause. */
  private Optional<String> storedType(JsonNode expression, Scope scope) {
    for (Scope.Source source : scope.sources()) {
      for (TableView.Column column : TableView.named(source.table(), views).columns()) {
        if (source.isColumn(expression, column.name())) {
          return Optional.of(column.type());
        }
      }
    }
    return Optional.empty();
  }

  /** The digits, if the expression is a text literal of whole bytes in hexadecimal. */
  private Optional<String> hex(JsonNode expression) throws SQLException {
    if (!expression.path("class").asText().equals("CONSTANT")) {
      return Optional.empty();
    }
    return Optional.of(parser.printExpression(expression))
        .filter(sql -> sql.matches("'\\p{XDigit}+'") && sql.length() % 2 == 0)
        .map(sql -> sql.substring(1, sql.length() - 1));
  }

  /** The text that DuckDB casts to those bytes. */
  private static String escaped(String hex) {
    return literal(HexFormat.of().withPrefix("\\x").formatHex(HexFormat.of().parseHex(hex)));
  }
}
