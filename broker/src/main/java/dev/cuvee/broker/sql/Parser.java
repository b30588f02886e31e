package dev.cuvee.broker.sql;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Turns SQL into DuckDB's syntax trees, and those back into SQL. It runs nothing. */
final class Parser {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String SELECT_LIST = "/statements/0/node/select_list";

  private final PreparedStatement serialize;
  private final PreparedStatement deserialize;
  private final JsonNode emptySelect;

  /** It works for as long as the connection is open. */
  Parser(Connection database) throws SQLException, IOException {
    serialize = database.prepareStatement("SELECT json_serialize_sql(?::VARCHAR)");
    deserialize = database.prepareStatement("SELECT json_deserialize_sql(?::JSON)");
    emptySelect = parse("SELECT 1");
    emptySelect.withArray(JsonPointer.compile(SELECT_LIST)).removeAll();
  }

  JsonNode parse(String statement) throws SQLException, IOException {
    return JSON.readTree(call(serialize, statement));
  }

  String print(JsonNode statement) throws SQLException {
    return call(deserialize, statement.toString());
  }

  ObjectNode parseExpression(String sql) throws SQLException, IOException {
    if (parse("SELECT " + sql).at(SELECT_LIST + "/0") instanceof ObjectNode expression) {
      return expression;
    }
    throw new SQLException("cannot rewrite " + sql);
  }

  /** Leaves out the expression's alias. */
  String printExpression(JsonNode expression) throws SQLException {
    JsonNode select = emptySelect.deepCopy();
    select
        .withArray(JsonPointer.compile(SELECT_LIST))
        .add(expression.<ObjectNode>deepCopy().put("alias", ""));
    return print(select).substring("SELECT ".length());
  }

  private static String call(PreparedStatement function, String argument) throws SQLException {
    function.setString(1, argument);
    try (ResultSet result = function.executeQuery()) {
      result.next();
      return result.getString(1);
    }
  }
}
