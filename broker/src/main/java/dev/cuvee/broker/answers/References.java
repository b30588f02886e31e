package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.descendants;
import static dev.cuvee.broker.syntax.Expressions.is;
import static dev.cuvee.broker.syntax.Expressions.type;
import static dev.cuvee.broker.syntax.SyntaxTree.lowerCase;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import dev.cuvee.broker.syntax.SyntaxTree;
import dev.cuvee.broker.view.TableView;
import dev.cuvee.broker.view.TableView.Column;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds where one SELECT and its subqueries read a table in its FROM clause. DuckDB binds names
 * only later, so a name that may be the table's column is taken to be it.
 */
final class References {
  private final JsonNode select;
  private final String alias;
  private final TableView view;
  private final Outputs outputs;
  private final IdentityHashMap<JsonNode, Column> columnsByPath = new IdentityHashMap<>();
  private final List<JsonNode> wholeRows = new ArrayList<>();

  /**
   * Where a name is looked up before it reaches the table.
   *
   * @param sources the FROM clauses of the subqueries that enclose the name
   * @param aliases the names from select lists that are visible there
   */
  private record Context(List<JsonNode> sources, Set<String> aliases) {
    Context with(Collection<String> more) {
      return new Context(sources, Sets.union(aliases, Set.copyOf(more)));
    }
  }

  References(JsonNode select, String alias, TableView view, Outputs outputs) {
    this.select = select;
    this.alias = Ascii.toLowerCase(alias);
    this.view = view;
    this.outputs = outputs;
    visitSelect(select, new Context(List.of(), Set.of()));
  }

  /** The table's column that an expression is. */
  Optional<Column> columnOf(JsonNode expression) {
    return Optional.ofNullable(columnsByPath.get(expression.path("column_names")));
  }

  Stream<Column> columnsIn(JsonNode expression) {
    return descendants(expression).flatMap(node -> columnOf(node).stream());
  }

  /** The expressions that may read any column, such as {@code *} and {@code #2}. */
  List<JsonNode> wholeRows() {
    return wholeRows;
  }

  private void visitSelect(JsonNode query, Context context) {
    List<String> aliases =
        query.path("select_list").valueStream().map(item -> lowerCase(item.path("alias"))).toList();
    for (Map.Entry<String, JsonNode> part : query.properties()) {
      switch (part.getKey()) {
        case "having", "qualify" -> visit(part.getValue(), context.with(aliases));
        case "modifiers" ->
            part.getValue().forEach(modifier -> visitModifier(modifier, query, context, aliases));
        default -> visit(part.getValue(), context);
      }
    }
  }

  /** After a GROUP BY list, a name can only be an alias or one of its expressions. */
  private void visitModifier(
      JsonNode modifier, JsonNode query, Context context, List<String> aliases) {
    boolean isGrouped = !query.path("group_expressions").isEmpty();
    for (JsonNode order : modifier.path("orders")) {
      JsonNode key = order.path("expression");
      boolean isAll = is(key, "STAR") && !key.hasNonNull("expr");
      if (!isAll) {
        visit(key, isGrouped || is(key, "COLUMN_REF") ? context.with(aliases) : context);
      }
    }
    if (!modifier.has("orders")) {
      visit(modifier, context);
    }
  }

  private void visit(JsonNode node, Context context) {
    boolean isNested = !context.sources().isEmpty();
    if (type(node).equals("SELECT_NODE")) {
      List<JsonNode> sources = new ArrayList<>(context.sources());
      sources.add(node.path("from_table"));
      visitSelect(node, new Context(sources, context.aliases()));
    } else if (is(node, "COLUMN_REF")) {
      resolve(node, context);
    } else if (FunctionKinds.isAggregate(node)) {
      // An aggregate's arguments are columns, whatever aliases there are.
      node.forEach(child -> visit(child, new Context(context.sources(), Set.of())));
      if (isNested && readsOnlyTheTable(node)) {
        wholeRows.add(node); // SQL computes it in the outer SELECT.
      }
    } else {
      if (readsAnyColumn(node, context)) {
        wholeRows.add(node);
      }
      node.properties().stream()
          .filter(part -> !(type(node).endsWith("_NODE") && part.getKey().equals("modifiers")))
          .forEach(part -> visit(part.getValue(), context));
      if (node.isArray()) {
        node.forEach(child -> visit(child, context));
      }
    }
  }

  private boolean readsAnyColumn(JsonNode node, Context context) {
    boolean isNested = !context.sources().isEmpty();
    if (is(node, "STAR")) {
      String table = lowerCase(node.path("relation_name"));
      return table.isEmpty() ? !isNested : isTable(table, context) || find(table).isPresent();
    }
    // In ms.abs(), the column is parsed as the function's schema.
    String receiver = is(node, "FUNCTION") ? lowerCase(node.path("schema")) : "";
    return (is(node, "POSITIONAL_REFERENCE") && !isNested) || find(receiver).isPresent();
  }

  private boolean readsOnlyTheTable(JsonNode aggregate) {
    List<JsonNode> names = descendants(aggregate).filter(node -> is(node, "COLUMN_REF")).toList();
    return !names.isEmpty() && names.stream().allMatch(name -> columnOf(name).isPresent());
  }

  private void resolve(JsonNode reference, Context context) {
    JsonNode path = reference.path("column_names");
    List<String> names = path.valueStream().map(SyntaxTree::lowerCase).toList();
    String first = names.get(0);
    boolean isQualified = names.size() > 1 && isTable(first, context);
    boolean belongsElsewhere =
        (names.size() == 1 && context.aliases().contains(first))
            || context.sources().stream().anyMatch(from -> outputs.hasColumn(from, first))
            || (names.size() > 1
                && Stream.concat(Stream.of(select.path("from_table")), context.sources().stream())
                    .anyMatch(from -> Outputs.hasTable(from, first)));
    if (belongsElsewhere && !isQualified) {
      return;
    }
    Optional<Column> column = find(names.get(isQualified ? 1 : 0));
    if (column.isPresent()) {
      columnsByPath.put(path, column.get());
    } else if (isQualified ? isHelper(names.get(1)) : names.contains(alias) || isHelper(first)) {
      wholeRows.add(reference);
    }
  }

  private boolean isTable(String name, Context context) {
    return name.equals(alias)
        && context.sources().stream().noneMatch(from -> Outputs.hasTable(from, name));
  }

  private boolean isHelper(String name) {
    return view.helpers().stream().anyMatch(helper -> helper.name().equalsIgnoreCase(name));
  }

  private Optional<Column> find(String name) {
    return view.columns().stream()
        .filter(column -> column.name().equalsIgnoreCase(name))
        .findFirst();
  }
}
