package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.conjuncts;
import static dev.cuvee.broker.syntax.Expressions.type;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a FROM clause does to the rows of one of its tables.
 *
 * @param filters the conditions that a row must meet to have any effect on the answer
 * @param usingColumns the names that joins compare without an expression
 * @param isNullable whether an outer join adds rows in which all of the table's columns are null
 * @param onlyTested whether the table is the right side of a semi or anti join
 * @param obstacle a clause that looks at single rows or at all columns, such as a sample
 */
record Position(
    List<JsonNode> filters,
    List<String> usingColumns,
    boolean isNullable,
    boolean onlyTested,
    @Nullable String obstacle) {
  /** The place of a table in a SELECT, without its WHERE clause. */
  static Position of(JsonNode table, JsonNode select) {
    Position position = in(select.path("from_table"), table).orElseThrow();
    return select.hasNonNull("sample") ? position.behind("a sample") : position;
  }

  /**
   * Adds a WHERE clause. After an outer join it filters the table only if it also drops the rows
   * that the join filled with nulls. Otherwise a row that it drops still keeps such a row away.
   */
  Position where(JsonNode condition, Predicate<JsonNode> rejectsNull) {
    boolean applies =
        obstacle == null
            && !onlyTested
            && (!isNullable
                || (usingColumns.isEmpty() && conjuncts(condition).anyMatch(rejectsNull)));
    return applies
        ? new Position(filtersAnd(condition), usingColumns, isNullable, onlyTested, null)
        : this;
  }

  @SuppressWarnings("ReferenceEquality") // An equal node is another mention of the table.
  private static Optional<Position> in(JsonNode from, JsonNode table) {
    Optional<Position> found =
        switch (type(from)) {
          case "JOIN" ->
              in(from.path("left"), table)
                  .map(left -> left.joined(from, "LEFT"))
                  .or(
                      () ->
                          in(from.path("right"), table).map(right -> right.joined(from, "RIGHT")));
          case "PIVOT" ->
              in(from.path("source"), table).map(source -> source.behind("PIVOT or UNPIVOT"));
          default ->
              Optional.of(new Position(List.of(), List.of(), false, false, null))
                  .filter(plain -> from == table);
        };
    if (!from.path("column_name_alias").isEmpty()) {
      return found.map(position -> position.behind("a list of new column names"));
    }
    return from.hasNonNull("sample") ? found.map(position -> position.behind("a sample")) : found;
  }

  private Position joined(JsonNode join, String side) {
    String kind = join.path("join_type").asText();
    String matching = join.path("ref_type").asText();
    if (!matching.matches("REGULAR|CROSS") || !kind.matches("INNER|LEFT|RIGHT|FULL|SEMI|ANTI")) {
      return behind("this kind of join");
    }
    boolean isOuter = kind.matches("LEFT|RIGHT|FULL");
    boolean keepsUnmatched =
        kind.equals(side) || kind.equals("FULL") || (kind.equals("ANTI") && side.equals("LEFT"));
    boolean filtersRows = !keepsUnmatched && !isNullable && !onlyTested && obstacle == null;
    return new Position(
        filtersRows ? filtersAnd(join.path("condition")) : filters,
        Stream.concat(
                usingColumns.stream(),
                join.path("using_columns").valueStream().map(JsonNode::asText))
            .toList(),
        isNullable || (isOuter && !kind.equals(side)),
        onlyTested || (kind.matches("SEMI|ANTI") && side.equals("RIGHT")),
        obstacle);
  }

  private Position behind(String clause) {
    return new Position(filters, usingColumns, isNullable, onlyTested, clause);
  }

  private List<JsonNode> filtersAnd(JsonNode condition) {
    return Stream.concat(filters.stream(), conjuncts(condition)).toList();
  }
}
