package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.descendants;
import static dev.cuvee.broker.syntax.Expressions.is;
import static dev.cuvee.broker.syntax.Expressions.type;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.syntax.Expressions;
import dev.cuvee.broker.syntax.Scope;
import dev.cuvee.broker.view.Rollups;
import dev.cuvee.broker.view.TableTime;
import dev.cuvee.broker.view.TableView;
import dev.cuvee.broker.view.TableView.Column;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One place where a FROM clause names a table that keeps answers. */
final class Mention {
  /** SQL spells these like columns. */
  private static final Set<String> CLOCKS = Set.of("current_date", "current_timestamp");

  private final Scope scope;
  private final Scope.Source source;
  private final TableView view;
  private final References references;
  private final Position position;

  Mention(Scope scope, Scope.Source source, TableView view, Outputs outputs) {
    this.scope = scope;
    this.source = source;
    this.view = view;
    references = new References(scope.query(), source.alias(), view, outputs);
    position =
        Position.of(source.node(), scope.query())
            .where(scope.query().path("where_clause"), this::rejectsNull);
  }

  Scope scope() {
    return scope;
  }

  Scope.Source source() {
    return source;
  }

  TableView view() {
    return view;
  }

  Rollups rollups() {
    return Objects.requireNonNull(view.rollups());
  }

  TableTime time() {
    return Objects.requireNonNull(view.time());
  }

  References references() {
    return references;
  }

  Position position() {
    return position;
  }

  boolean isMetric(Column column) {
    return rollups().metrics().containsKey(column.name());
  }

  boolean isTime(Column column) {
    return column.name().equals(time().column());
  }

  boolean isTime(JsonNode expression) {
    return references.columnOf(expression).filter(this::isTime).isPresent();
  }

  boolean readsTime(JsonNode expression) {
    return references.columnsIn(expression).anyMatch(this::isTime);
  }

  boolean readsMetric(JsonNode expression) {
    return references.columnsIn(expression).anyMatch(this::isMetric);
  }

  /** Whether the expression has one value in the whole query. */
  boolean isConstant(JsonNode expression) {
    return readsOnly(expression, column -> false);
  }

  /** The filters that can be evaluated on the table alone, and that read only such columns. */
  List<JsonNode> filtersOn(Predicate<Column> columns) {
    return position.filters().stream()
        .map(this::withoutAliases)
        .filter(filter -> readsOnly(filter, columns))
        .toList();
  }

  private boolean readsOnly(JsonNode expression, Predicate<Column> columns) {
    return descendants(expression)
        .allMatch(
            node ->
                is(node, "COLUMN_REF")
                    ? references.columnOf(node).map(columns::test).orElseGet(() -> isClock(node))
                    : !node.path("class")
                            .asText()
                            .matches("SUBQUERY|LAMBDA|STAR|POSITIONAL_REFERENCE|WINDOW")
                        && node.path("schema").asText().matches("|main")
                        && !FunctionKinds.isAggregate(node)
                        && !FunctionKinds.isVolatile(node));
  }

  private static boolean isClock(JsonNode reference) {
    return CLOCKS.stream().anyMatch(clock -> Scope.endsIn(reference, clock));
  }

  /**
   * DuckDB lets WHERE use the names of the select list. With one table, no column can hide them.
   */
  private JsonNode withoutAliases(JsonNode filter) {
    boolean isAlone = type(scope.query().path("from_table")).equals("BASE_TABLE");
    return Expressions.substitute(
        filter,
        node -> {
          if (!isAlone
              || node.path("column_names").size() != 1
              || references.columnOf(node).isPresent()) {
            return Optional.empty();
          }
          List<JsonNode> named =
              scope
                  .query()
                  .path("select_list")
                  .valueStream()
                  .filter(item -> Scope.endsIn(node, item.path("alias").asText()))
                  .toList();
          return named.size() == 1
              ? Optional.of(Expressions.withAlias(named.get(0), ""))
              : Optional.empty();
        });
  }

  private boolean rejectsNull(JsonNode condition) {
    return type(condition).matches("COMPARE_(EQUAL|NOTEQUAL|BETWEEN|LESS.*|GREATER.*)")
        && Stream.of("left", "right", "input")
            .anyMatch(side -> references.columnOf(condition.path(side)).isPresent());
  }
}
