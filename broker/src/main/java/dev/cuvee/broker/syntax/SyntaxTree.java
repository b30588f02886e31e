package dev.cuvee.broker.syntax;

import static dev.cuvee.broker.syntax.SqlText.SEGMENT_NAME;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * DuckDB's own parse of a statement, checked to read nothing but tables and to change nothing. That
 * it parses as a SELECT is not enough: a WITH clause may hold a COPY or a DELETE.
 */
public final class SyntaxTree {
  private static final Set<String> QUERY_KINDS =
      Set.of("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE");
  private static final Set<String> TABLE_FUNCTIONS =
      Set.of("unnest", "range", "generate_series", "json_each", "json_tree");

  /** These bind other statements, or show or change the engine's state. */
  private static final Set<String> REFUSED_FUNCTIONS =
      Set.of("json_serialize_plan", "current_setting", "getenv", "pg_get_viewdef", "write_log");

  private final JsonNode root;
  private final Set<String> tables = new LinkedHashSet<>();
  private final List<Scope> scopes = new ArrayList<>();
  private final List<FunctionCall> calls = new ArrayList<>();
  private final Set<String> aliases = new HashSet<>();
  private final boolean readsSegmentName;

  /** Takes the result of {@code json_serialize_sql}. */
  public SyntaxTree(JsonNode root) throws QueryException {
    this.root = root;
    if (root.path("error_type").asText().equals("parser")) {
      throw new QueryException(QueryError.SQL_PARSING, root.path("error_message").asText());
    }
    JsonNode statements = root.path("statements");
    if (root.path("error").asBoolean() || statements.size() != 1) {
      throw new QueryException(QueryError.SQL_PARSING, "send exactly one SELECT statement");
    }
    readsSegmentName =
        root.findValues("column_names").stream()
            .flatMap(JsonNode::valueStream)
            .anyMatch(name -> name.asText().equalsIgnoreCase(SEGMENT_NAME));
    visit(statements.get(0), Set.of(), new Scope(root));
  }

  public Set<String> tables() {
    return tables;
  }

  public boolean readsSegmentName() {
    return readsSegmentName;
  }

  public JsonNode root() {
    return root;
  }

  public List<Scope> scopes() {
    return scopes;
  }

  /** Each call comes after those within it. */
  public List<FunctionCall> calls() {
    return calls;
  }

  /** Whether the statement gives this name to anything. */
  public boolean hasAlias(String name) {
    return aliases.contains(name.toLowerCase(Locale.ROOT));
  }

  /**
   * Checks a node and all below it.
   *
   * @param ctes the lower-case names that WITH clauses have put in scope
   */
  private void visit(JsonNode node, Set<String> ctes, Scope scope) throws QueryException {
    String type = node.path("type").asText();
    if (type.endsWith("_NODE")) {
      visitQuery(node, type, ctes);
      return;
    }
    String function = lowerCase(node.path("function_name"));
    if (REFUSED_FUNCTIONS.contains(function)) {
      throw refusal("the function " + function + " is not allowed");
    }
    if (type.equals("PARAMETER") || type.equals("VALUE_PARAMETER")) {
      throw new QueryException(
          QueryError.UNKNOWN_COLUMN,
          "$%s is unknown; the only virtual column is %s"
              .formatted(node.path("identifier").asText(), SEGMENT_NAME));
    }
    if (type.equals("STAR")) {
      scope.stars().add((ObjectNode) node);
    }
    aliases.add(lowerCase(node.path("alias")));
    for (JsonNode child : node) {
      visit(child, ctes, scope);
    }
    if (!function.isEmpty()) {
      calls.add(new FunctionCall((ObjectNode) node, scope));
    }
  }

  private void visitQuery(JsonNode query, String kind, Set<String> outerCtes)
      throws QueryException {
    if (!QUERY_KINDS.contains(kind)) {
      throw refusal("only SELECT is allowed, also inside WITH");
    }
    Scope scope = new Scope(query);
    scopes.add(scope);
    Set<String> ctes = new HashSet<>(outerCtes);
    for (JsonNode cte : query.path("cte_map").path("map")) {
      visit(cte.path("value"), ctes, scope);
      // Were DuckDB ever to scope such a name otherwise, it would open a file of that name.
      if (cte.path("key").asText().contains(".")) {
        throw refusal("a name in WITH may not hold a dot");
      }
      ctes.add(lowerCase(cte.path("key")));
    }
    if (query.has("from_table")) {
      checkSource(query.get("from_table"), ctes, scope);
    }
    for (Map.Entry<String, JsonNode> part : query.properties()) {
      if (kind.equals("RECURSIVE_CTE_NODE") && part.getKey().equals("right")) {
        Set<String> withItself = new HashSet<>(ctes);
        withItself.add(lowerCase(query.path("cte_name")));
        visit(part.getValue(), withItself, scope);
      } else if (!part.getKey().equals("cte_map")) {
        visit(part.getValue(), ctes, scope);
      }
    }
  }

  /** Checks a FROM clause, and adds its stored tables and joins to the scope. */
  private void checkSource(JsonNode source, Set<String> ctes, Scope scope) throws QueryException {
    switch (source.path("type").asText()) {
      case "EMPTY", "SUBQUERY", "EXPRESSION_LIST" -> {}
      case "BASE_TABLE" -> addTable(source, ctes, scope);
      case "JOIN" -> {
        scope.joins().add(source);
        checkSource(source.path("left"), ctes, scope);
        checkSource(source.path("right"), ctes, scope);
      }
      case "PIVOT" -> {
        scope.joins().add(source);
        checkSource(source.path("source"), ctes, scope);
      }
      case "TABLE_FUNCTION" -> {
        String function = lowerCase(source.path("function").path("function_name"));
        if (!TABLE_FUNCTIONS.contains(function)) {
          throw refusal("the table function " + function + " is not allowed");
        }
      }
      default -> throw refusal("only SELECT over tables is allowed");
    }
  }

  private void addTable(JsonNode table, Set<String> ctes, Scope scope) throws QueryException {
    JsonNode name = table.path("table_name");
    JsonNode path = table.path("qualified_name").path("path");
    if (path.size() > 1) {
      throw new QueryException(
          QueryError.TABLE_DOES_NOT_EXIST,
          "there is no table "
              + String.join(".", path.valueStream().map(JsonNode::asText).toList()));
    }
    if (!ctes.contains(lowerCase(name))) {
      tables.add(name.asText());
      scope.sources().add(new Scope.Source(table));
    }
  }

  public static String lowerCase(JsonNode text) {
    return text.asText().toLowerCase(Locale.ROOT);
  }

  public static QueryException refusal(String reason) {
    return new QueryException(QueryError.VALIDATION, reason);
  }
}
