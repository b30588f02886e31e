package dev.cuvee.broker.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * One SELECT of a statement, without those nested in it.
 *
 * @param sources the stored tables in its FROM clause
 * @param stars its {@code *} and {@code COLUMNS} expressions
 * @param joins its joins and pivots
 */
public record Scope(
    JsonNode query, List<Source> sources, List<ObjectNode> stars, List<JsonNode> joins) {
  public Scope(JsonNode query) {
    this(query, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }

  /**
   * Puts another expression in the place of one in this SELECT. The answer's columns keep their
   * names.
   */
  public void replace(JsonNode expression, JsonNode replacement, Parser parser)
      throws SQLException {
    keepNamesAround(expression, parser);
    Expressions.overwrite(expression, replacement);
  }

  /** A column without an alias is named by its SQL, so it needs one before that SQL changes. */
  @SuppressWarnings("ReferenceEquality") // An equal node elsewhere is another node.
  public void keepNamesAround(JsonNode changing, Parser parser) throws SQLException {
    for (JsonNode item : query.path("select_list")) {
      if (item.path("alias").asText().isEmpty()
          && Expressions.descendants(item).anyMatch(node -> node == changing)) {
        ((ObjectNode) item).put("alias", parser.printExpression(item));
      }
    }
  }

  /** A mention of a stored table. */
  public record Source(JsonNode node) {
    public String table() {
      return node.path("table_name").asText();
    }

    public String alias() {
      String alias = node.path("alias").asText();
      return alias.isEmpty() ? table() : alias;
    }

    /** Reads another table, under the name that this one had. */
    public void readFrom(String other) {
      ObjectNode table = ((ObjectNode) node).put("alias", alias()).put("table_name", other);
      table.withObjectProperty("qualified_name").putArray("path").add(other);
    }

    /** Whether an expression in this SELECT is the given column of this table. */
    public boolean isColumn(JsonNode expression, String column) {
      JsonNode path = expression.path("column_names");
      return node.path("column_name_alias").isEmpty()
          && endsIn(expression, column)
          && (path.size() == 1
              || (path.size() == 2 && Ascii.equalsIgnoreCase(path.get(0).asText(), alias())));
    }
  }

  /** Whether an expression is a column of this name, of whichever table. */
  public static boolean endsIn(JsonNode expression, String column) {
    JsonNode path = expression.path("column_names");
    return !path.isEmpty() && Ascii.equalsIgnoreCase(path.get(path.size() - 1).asText(), column);
  }
}
