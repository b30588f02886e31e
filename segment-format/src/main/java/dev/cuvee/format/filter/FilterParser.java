package dev.cuvee.format.filter;

import static dev.cuvee.format.filter.Condition.FALSE;
import static dev.cuvee.format.filter.Condition.TRUE;
import static dev.cuvee.format.filter.Condition.UNKNOWN;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.filter.Condition.AnyValue;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.time.Interval;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns Druid's filter JSON into a condition. */
record FilterParser(Function<String, Column> columns) {
  Condition parse(JsonNode filter) {
    String type = text(filter, "type");
    if (filter.hasNonNull("extractionFn")) {
      throw new InvalidInputException("The filter's extractionFn is not supported");
    }
    return switch (type) {
      case "true", "false" -> new Condition.Join(List.of(), type.equals("true"));
      case "and", "or" -> join(list(filter, "fields"), type.equals("and"));
      case "not" -> new Condition.Not(parse(required(filter, "field")));
      case "istrue" -> new Condition.IsTrue(parse(required(filter, "field")));
      case "isfalse" -> new Condition.IsTrue(new Condition.Not(parse(required(filter, "field"))));
      case "null" -> Condition.isNull(column(filter, "column"));
      case "selector" -> equalTo(column(filter, "dimension"), filter.path("value"));
      case "equals" -> equalTo(column(filter, "column"), required(filter, "matchValue"));
      case "arrayContainsElement" -> contains(column(filter, "column"), filter);
      case "in" -> in(column(filter, "dimension"), list(filter, "values"));
      case "bound" -> bound(filter);
      case "range" -> range(filter);
      case "like" ->
          byText(filter, TextPatterns.like(text(filter, "pattern"), optional(filter, "escape")));
      case "regex" -> byText(filter, TextPatterns.regex(text(filter, "pattern")));
      case "search" -> byText(filter, search(required(filter, "query")));
      case "interval" -> interval(column(filter, "dimension"), list(filter, "intervals"));
      case "columnComparison" -> sameText(list(filter, "dimensions"));
      default -> throw new InvalidInputException("The filter type '" + type + "' is not supported");
    };
  }

  private Condition join(List<JsonNode> fields, boolean all) {
    if (fields.isEmpty()) {
      throw new InvalidInputException("An and or an or filter needs at least one of fields");
    }
    return new Condition.Join(fields.stream().map(this::parse).toList(), all);
  }

  /** To a selector, as in Druid, an empty list and a null in a list are null too. */
  private static Condition selectsNull(Column column) {
    return new AnyValue(column, new ValueTest.AnyOf((vector, index) -> false, List.of()), TRUE);
  }

  private static Condition equalTo(Column column, JsonNode value) {
    if (value.isArray()) {
      return Condition.wholeList(
          column, ImmutableList.copyOf(value).stream().map(each -> same(column, each)).toList());
    }
    return value.isMissingNode() || value.isNull()
        ? selectsNull(column)
        : new AnyValue(column, same(column, value), UNKNOWN);
  }

  private static Condition contains(Column column, JsonNode filter) {
    JsonNode element = filter.path("elementMatchValue");
    if (!element.isMissingNode() && !element.isNull()) {
      return new AnyValue(column, same(column, element), UNKNOWN);
    }
    return Condition.holdsNull(column);
  }

  private static ValueTest same(Column column, JsonNode value) {
    return Literals.typed(column, scalar(value), sign -> sign == 0);
  }

  private static Condition in(Column column, List<JsonNode> values) {
    List<String> literals =
        values.stream().filter(value -> !value.isNull()).map(FilterParser::scalar).toList();
    byte ofNull = values.isEmpty() ? FALSE : literals.size() < values.size() ? TRUE : UNKNOWN;
    return new AnyValue(column, Literals.anyOf(column, literals), ofNull);
  }

  private Condition bound(JsonNode filter) {
    Column column = column(filter, "dimension");
    String usual = filter.path("alphaNumeric").asBoolean() ? "alphanumeric" : "lexicographic";
    String ordering = filter.path("ordering").asText(usual).toLowerCase(Locale.ROOT);
    byte ofNull = filter.hasNonNull("lower") ? UNKNOWN : TRUE;
    return new AnyValue(column, between(column, ordering, filter, "Strict"), ofNull);
  }

  private Condition range(JsonNode filter) {
    Column column = column(filter, "column");
    boolean asText =
        text(filter, "matchValueType").equalsIgnoreCase("STRING")
            && (column.type() == DataType.STRING || column.type() == DataType.JSON);
    return new AnyValue(
        column, between(column, asText ? "lexicographic" : "numeric", filter, "Open"), UNKNOWN);
  }

  private static ValueTest between(Column column, String ordering, JsonNode filter, String open) {
    List<ValueTest> limits = new ArrayList<>();
    if (filter.hasNonNull("lower")) {
      int least = filter.path("lower" + open).asBoolean() ? 1 : 0;
      limits.add(Literals.ordered(column, ordering, text(filter, "lower"), sign -> sign >= least));
    }
    if (filter.hasNonNull("upper")) {
      int most = filter.path("upper" + open).asBoolean() ? -1 : 0;
      limits.add(Literals.ordered(column, ordering, text(filter, "upper"), sign -> sign <= most));
    }
    if (limits.isEmpty()) {
      throw new InvalidInputException("A bound or range filter needs lower, upper or both");
    }
    return limits.stream().reduce(ValueTest.Both::new).orElseThrow();
  }

  private Condition byText(JsonNode filter, Predicate<String> test) {
    return new AnyValue(
        column(filter, "dimension"), (vector, index) -> test.test(vector.getText(index)), UNKNOWN);
  }

  private static Predicate<String> search(JsonNode query) {
    boolean caseSensitive = query.path("caseSensitive").asBoolean();
    String type = text(query, "type");
    return switch (type) {
      case "contains" -> TextPatterns.contains(text(query, "value"), caseSensitive);
      case "insensitive_contains" -> TextPatterns.contains(text(query, "value"), false);
      case "fragment" ->
          list(query, "values").stream()
              .map(part -> TextPatterns.contains(scalar(part), caseSensitive))
              .reduce(text -> true, Predicate::and);
      default -> throw new InvalidInputException("The search type '" + type + "' is not supported");
    };
  }

  private static Condition interval(Column column, List<JsonNode> intervals) {
    if (column.type() != DataType.TIMESTAMP && column.type() != DataType.LONG) {
      throw new InvalidInputException(
          "An interval filter needs __time or milliseconds, but '%s' is %s"
              .formatted(column.name(), column.type()));
    }
    RangeSet<Long> times = TreeRangeSet.create();
    for (JsonNode interval : intervals) {
      Interval range = Interval.parse(scalar(interval));
      times.add(Range.closedOpen(range.startMs(), range.endMs()));
    }
    return new AnyValue(column, (vector, index) -> times.contains(vector.asLong(index)), UNKNOWN);
  }

  private Condition sameText(List<JsonNode> dimensions) {
    if (dimensions.size() < 2) {
      throw new InvalidInputException("A columnComparison filter needs two or more dimensions");
    }
    return Condition.sameText(dimensions.stream().map(this::compared).toList());
  }

  private Column compared(JsonNode dimension) {
    if (dimension.hasNonNull("extractionFn")) {
      throw new InvalidInputException("The filter's extractionFn is not supported");
    }
    return dimension.isObject() ? column(dimension, "dimension") : columns.apply(scalar(dimension));
  }

  private Column column(JsonNode filter, String key) {
    return columns.apply(text(filter, key));
  }

  private static JsonNode required(JsonNode filter, String key) {
    if (!filter.hasNonNull(key)) {
      throw new InvalidInputException("The filter " + filter + " needs '" + key + "'");
    }
    return filter.get(key);
  }

  private static String text(JsonNode filter, String key) {
    return scalar(required(filter, key));
  }

  private static @Nullable String optional(JsonNode filter, String key) {
    return filter.hasNonNull(key) ? text(filter, key) : null;
  }

  private static String scalar(JsonNode value) {
    if (!value.isValueNode() || value.isNull()) {
      throw new InvalidInputException("The filter has " + value + " where one value must stand");
    }
    return value.asText();
  }

  private static List<JsonNode> list(JsonNode filter, String key) {
    JsonNode list = required(filter, key);
    if (!list.isArray()) {
      throw new InvalidInputException("The filter's '" + key + "' must be a list");
    }
    return ImmutableList.copyOf(list);
  }
}
