package dev.cuvee.broker.sql;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.syntax.Scope;
import dev.cuvee.broker.syntax.Scope.Source;
import dev.cuvee.broker.syntax.SyntaxTree;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The columns that one mention of a table holds to a few constants, by {@code =} or {@code IN}.
 *
 * @param literals by column name in lower case, the constants as SQL
 */
public record EqualityFilters(String table, Map<String, List<String>> literals) {
  /** One for each mention of a table. */
  static List<EqualityFilters> of(SyntaxTree tree, Parser parser) throws SQLException {
    List<EqualityFilters> all = new ArrayList<>();
    for (Scope scope : tree.scopes()) {
      for (Source source : scope.sources()) {
        EqualityFilters pins = new EqualityFilters(source.table(), new HashMap<>());
        if (Pruning.filtersDirectly(scope)) {
          pins.add(scope.query().path("where_clause"), source, parser);
        }
        all.add(pins);
      }
    }
    return all;
  }

  private void add(JsonNode condition, Source source, Parser parser) throws SQLException {
    List<JsonNode> children = condition.path("children").valueStream().toList();
    switch (condition.path("type").asText()) {
      case "CONJUNCTION_AND" -> {
        for (JsonNode child : children) {
          add(child, source, parser);
        }
      }
      case "COMPARE_EQUAL" -> {
        pin(condition.path("left"), List.of(condition.path("right")), source, parser);
        pin(condition.path("right"), List.of(condition.path("left")), source, parser);
      }
      case "COMPARE_IN" ->
          pin(children.get(0), children.subList(1, children.size()), source, parser);
      default -> {}
    }
  }

  private void pin(JsonNode column, List<JsonNode> values, Source source, Parser parser)
      throws SQLException {
    JsonNode path = column.path("column_names");
    String name = SyntaxTree.lowerCase(path.path(path.size() - 1));
    if (source.isColumn(column, name)
        && values.size() <= Pruning.MAX_LISTED_VALUES
        && values.stream().allMatch(value -> value.path("class").asText().equals("CONSTANT"))) {
      List<String> printed = new ArrayList<>();
      for (JsonNode value : values) {
        printed.add(parser.printExpression(value));
      }
      literals.put(name, printed);
    }
  }
}
