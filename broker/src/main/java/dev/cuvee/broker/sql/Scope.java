package dev.cuvee.broker.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.List;

/**
 * One SELECT of a statement, without those nested in it.
 *
 * @param sources the stored tables in its FROM clause
 * @param stars its {@code *} and {@code COLUMNS} expressions
 * @param joins its joins and pivots
 */
record Scope(JsonNode query, List<Source> sources, List<ObjectNode> stars, List<JsonNode> joins) {
  Scope(JsonNode query) {
    this(query, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }

  /** A mention of a stored table. */
  record Source(JsonNode node) {
    String table() {
      return node.path("table_name").asText();
    }

    String alias() {
      String alias = node.path("alias").asText();
      return alias.isEmpty() ? table() : alias;
    }

    /** Whether an expression in this SELECT is the given column of this table. */
    boolean isColumn(JsonNode expression, String column) {
      JsonNode path = expression.path("column_names");
      return node.path("column_name_alias").isEmpty()
          && endsIn(expression, column)
          && (path.size() == 1
              || (path.size() == 2 && Ascii.equalsIgnoreCase(path.get(0).asText(), alias())));
    }
  }

  /** Whether an expression is a column of this name, of whichever table. */
  static boolean endsIn(JsonNode expression, String column) {
    JsonNode path = expression.path("column_names");
    return !path.isEmpty() && Ascii.equalsIgnoreCase(path.get(path.size() - 1).asText(), column);
  }
}
