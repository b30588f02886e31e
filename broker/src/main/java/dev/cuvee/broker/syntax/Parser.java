package dev.cuvee.broker.syntax;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Turns SQL into DuckDB's syntax trees, and those back into SQL. It runs nothing. */
public final class Parser {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String SELECT_LIST = "/statements/0/node/select_list";

  private static final int MAX_REMEMBERED_CHARS = 4 << 20;

  private record Call(PreparedStatement function, String argument) {}

  /** A call takes about half a millisecond, and a query's checks repeat many of them. */
  private final Cache<Call, String> results =
      CacheBuilder.newBuilder()
          .maximumWeight(MAX_REMEMBERED_CHARS)
          .weigher((Call call, String result) -> call.argument().length() + result.length())
          .build();

  private final PreparedStatement serialize;
  private final PreparedStatement deserialize;
  private final JsonNode emptySelect;
  private final Map<String, JsonNode> templates = new HashMap<>();

  /** It works for as long as the connection is open. */
  public Parser(Connection database) throws SQLException, IOException {
    serialize = database.prepareStatement("SELECT json_serialize_sql(?::VARCHAR)");
    deserialize = database.prepareStatement("SELECT json_deserialize_sql(?::JSON)");
    emptySelect = parse("SELECT 1");
    emptySelect.withArray(JsonPointer.compile(SELECT_LIST)).removeAll();
  }

  public JsonNode parse(String statement) throws SQLException, IOException {
    return JSON.readTree(call(serialize, statement));
  }

  public String print(JsonNode statement) throws SQLException {
    return call(deserialize, statement.toString());
  }

  public ObjectNode parseExpression(String sql) throws SQLException, IOException {
    if (parse("SELECT " + sql).at(SELECT_LIST + "/0") instanceof ObjectNode expression) {
      return expression;
    }
    throw new SQLException("cannot rewrite " + sql);
  }

  /**
   * An expression from a template, in which {@code #1} stands for the first part. The parts are
   * shared, not copied. Templates are parsed once, so none may hold a user's text.
   */
  public JsonNode build(String template, JsonNode... parts) {
    JsonNode parsed = templates.computeIfAbsent(template, this::parseTemplate).deepCopy();
    return Expressions.substitute(
        parsed,
        node ->
            Expressions.is(node, "POSITIONAL_REFERENCE")
                ? Optional.of(parts[node.path("index").asInt() - 1])
                : Optional.empty());
  }

  /** A reference to a table's column. */
  public JsonNode column(String table, String column) {
    ObjectNode reference = (ObjectNode) build("t.c");
    reference.putArray("column_names").add(table).add(column);
    return reference;
  }

  /** A text literal. */
  public JsonNode text(String value) {
    JsonNode literal = build("'text'");
    ((ObjectNode) literal.get("literal")).put("text", value);
    return literal;
  }

  private JsonNode parseTemplate(String template) {
    try {
      return parseExpression(template);
    } catch (SQLException | IOException e) {
      throw new IllegalStateException("cannot parse " + template, e);
    }
  }

  /** Leaves out the expression's alias. */
  public String printExpression(JsonNode expression) throws SQLException {
    JsonNode select = emptySelect.deepCopy();
    select.withArray(JsonPointer.compile(SELECT_LIST)).add(Expressions.withAlias(expression, ""));
    return print(select).substring("SELECT ".length());
  }

  private String call(PreparedStatement function, String argument) throws SQLException {
    Call call = new Call(function, argument);
    String result = results.getIfPresent(call);
    if (result == null) {
      function.setString(1, argument);
      try (ResultSet row = function.executeQuery()) {
        row.next();
        result = row.getString(1);
      }
      results.put(call, result);
    }
    return result;
  }
}
