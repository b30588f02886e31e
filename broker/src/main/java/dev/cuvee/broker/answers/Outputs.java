package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.is;
import static dev.cuvee.broker.syntax.Expressions.type;
import static dev.cuvee.broker.syntax.SyntaxTree.lowerCase;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import dev.cuvee.broker.syntax.Scope;
import dev.cuvee.broker.syntax.SyntaxTree;
import dev.cuvee.broker.view.TableView;
import java.util.List;
import java.util.Set;

/** Tells which names a FROM clause surely has. Names are in lower case. */
final class Outputs {
  private final List<TableView> views;
  private final Set<JsonNode> storedTables = Sets.newIdentityHashSet();
  private final ListMultimap<String, JsonNode> withClauses = ArrayListMultimap.create();

  Outputs(SyntaxTree tree, List<TableView> views) {
    this.views = views;
    for (Scope scope : tree.scopes()) {
      scope.sources().forEach(source -> storedTables.add(source.node()));
      scope
          .query()
          .at("/cte_map/map")
          .forEach(entry -> withClauses.put(lowerCase(entry.path("key")), entry.path("value")));
    }
  }

  static boolean hasTable(JsonNode from, String name) {
    if (type(from).equals("JOIN")) {
      return hasTable(from.path("left"), name) || hasTable(from.path("right"), name);
    }
    String alias = lowerCase(from.path("alias"));
    return name.equals(alias.isEmpty() ? lowerCase(from.path("table_name")) : alias);
  }

  boolean hasColumn(JsonNode from, String name) {
    return hasColumn(from, name, Set.of());
  }

  /** {@code entered} holds the WITH clauses on the way here, since one may name itself. */
  private boolean hasColumn(JsonNode from, String name, Set<String> entered) {
    if (!from.path("column_name_alias").isEmpty()) {
      return lists(from.path("column_name_alias"), name);
    }
    if (storedTables.contains(from)) {
      return TableView.named(from.path("table_name").asText(), views).columns().stream()
          .anyMatch(column -> column.name().equalsIgnoreCase(name));
    }
    String table = lowerCase(from.path("table_name"));
    return switch (type(from)) {
      case "JOIN" ->
          hasColumn(from.path("left"), name, entered)
              || (!from.path("join_type").asText().matches("SEMI|ANTI")
                  && hasColumn(from.path("right"), name, entered));
      case "SUBQUERY" -> selects(from.at("/subquery/node"), name, entered);
      case "BASE_TABLE" ->
          !entered.contains(table)
              && withClauses.get(table).stream()
                  .allMatch(
                      clause ->
                          clause.path("aliases").isEmpty()
                              ? selects(
                                  clause.path("query_node"),
                                  name,
                                  Sets.union(entered, Set.of(table)))
                              : lists(clause.path("aliases"), name));
      default -> false;
    };
  }

  private boolean selects(JsonNode query, String name, Set<String> entered) {
    if (type(query).equals("SET_OPERATION_NODE")) {
      return selects(query.at("/children/0"), name, entered);
    }
    return query
        .path("select_list")
        .valueStream()
        .anyMatch(
            item ->
                (isPlainStar(item) && item.path("relation_name").asText().isEmpty())
                    ? hasColumn(query.path("from_table"), name, entered)
                    : item.path("alias").asText().isEmpty()
                        ? Scope.endsIn(item, name)
                        : lowerCase(item.path("alias")).equals(name));
  }

  /** Whether it is {@code *} or {@code t.*}, with nothing excluded, replaced or renamed. */
  static boolean isPlainStar(JsonNode item) {
    return is(item, "STAR")
        && !item.path("columns").asBoolean()
        && item.valueStream().allMatch(part -> part.isEmpty());
  }

  private static boolean lists(JsonNode names, String name) {
    return names.valueStream().map(SyntaxTree::lowerCase).anyMatch(name::equals);
  }
}
