package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.arguments;
import static dev.cuvee.broker.syntax.Expressions.castType;
import static dev.cuvee.broker.syntax.Expressions.descendants;
import static dev.cuvee.broker.syntax.Expressions.function;
import static dev.cuvee.broker.syntax.Expressions.is;
import static dev.cuvee.broker.syntax.Expressions.literalText;
import static dev.cuvee.broker.syntax.Expressions.type;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import dev.cuvee.broker.answers.TimeTerm.Use;
import dev.cuvee.broker.syntax.Expressions;
import dev.cuvee.broker.syntax.Parser;
import java.time.ZoneId;
import java.time.zone.ZoneRulesProvider;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the {@link TimeTerm}s that decide an expression's value. {@code hour(ts) = 9} is decided by
 * {@code date_trunc('hour', ts)}. What is not known here is decided by the time itself, and so is
 * refused wherever a step holds more than one time.
 */
final class TimeTerms {
  private static final String ORDERED_TYPES =
      "date|timestamp|datetime|timestamptz|timestamp with time zone|timestamp_m?s|bigint|int8|long|hugeint|integer|int|double|decimal";

  /** These only rise with their first argument. */
  private static final String OF_FIRST =
      "epoch|epoch_[mun]s|to_timestamp|make_timestamp(tz|_ms)?|date|year|last_day|floor|ceil|ceiling|trunc|round|/|//";

  /** The parts of a date, by the unit within which each stays the same. */
  private static final Map<String, String> UNITS_BY_PART =
      Map.of(
          "second|s", "second",
          "minute|min", "minute",
          "hour|h", "hour",
          "day|d|dayofmonth|dayofweek|dayofyear|dayname|weekday|isodow|dow|doy", "day",
          "week|weekofyear|yearweek|isoyear", "week",
          "month|monthname", "month",
          "quarter", "quarter",
          "year", "year");

  /** The letters of {@code strftime} that each unit adds, from the coarsest on. */
  private static final List<Map.Entry<String, String>> LETTERS =
      List.of(
          Map.entry("year", "Yy%"),
          Map.entry("month", "mbB"),
          Map.entry("day", "daAjwuUWVG"),
          Map.entry("hour", "HIp"),
          Map.entry("minute", "M"),
          Map.entry("second", "S"));

  private final Mention mention;
  private final Parser parser;

  TimeTerms(Mention mention, Parser parser) {
    this.mention = mention;
    this.parser = parser;
  }

  TimeTerm ofColumn() {
    JsonNode column = parser.column(mention.source().alias(), mention.time().column());
    return new TimeTerm(column, column, Use.OTHER);
  }

  List<TimeTerm> of(JsonNode expression) {
    if (!mention.readsTime(expression)
        || (type(expression).matches("OPERATOR_IS_(NOT_)?NULL")
            && mention.isTime(expression.at("/children/0")))) {
      return List.of();
    }
    if (mention.isTime(expression)) {
      return List.of(new TimeTerm(ofColumn().expression(), expression, Use.ROUNDING));
    }
    if (isMonotone(expression)) {
      boolean rounds =
          function(expression).matches("date_?trunc|time_bucket")
              && mention.isTime(arguments(expression).get(1));
      return List.of(new TimeTerm(expression, expression, rounds ? Use.ROUNDING : Use.OTHER));
    }
    return ofComparison(expression)
        .or(
            () ->
                decidingTerm(expression)
                    .map(term -> List.of(new TimeTerm(term, expression, Use.OTHER))))
        .orElseGet(() -> expression.valueStream().flatMap(child -> of(child).stream()).toList());
  }

  private Optional<List<TimeTerm>> ofComparison(JsonNode test) {
    List<JsonNode> operands =
        switch (type(test)) {
          case "COMPARE_BETWEEN" ->
              List.of(test.path("input"), test.path("lower"), test.path("upper"));
          case "COMPARE_IN", "COMPARE_NOT_IN" -> test.path("children").valueStream().toList();
          default ->
              !is(test, "COMPARISON")
                  ? List.of()
                  : mention.readsTime(test.path("left"))
                      ? List.of(test.path("left"), test.path("right"))
                      : List.of(test.path("right"), test.path("left"));
        };
    if (!isMonotoneIn(operands, 0)) {
      return Optional.empty();
    }
    JsonNode time = operands.get(0);
    if (type(test).matches("COMPARE_(LESS|GREATER).*")) {
      return Optional.of(List.of(new TimeTerm(test, test, Use.BOUND)));
    }
    if (type(test).equals("COMPARE_BETWEEN")) {
      JsonNode lower = parser.build("#1 >= #2", time, operands.get(1));
      JsonNode upper = parser.build("#1 <= #2", time, operands.get(2));
      return Optional.of(
          List.of(
              new TimeTerm(lower, test, Use.BOUND, upper),
              new TimeTerm(upper, test, Use.BOUND, lower)));
    }
    return Optional.of(
        operands.stream()
            .skip(1)
            .map(
                value ->
                    new TimeTerm(parser.build("[#1 < #2, #1 <= #2]", time, value), test, Use.OTHER))
            .toList());
  }

  /**
   * For a part of a date, the time cut to that part's unit. For {@code t - t % n}, {@code t // n}.
   */
  private Optional<JsonNode> decidingTerm(JsonNode call) {
    List<JsonNode> arguments = arguments(call);
    String name = function(call);
    if (name.equals("-") && arguments.size() == 2 && function(arguments.get(1)).equals("%")) {
      List<JsonNode> remainder = arguments(arguments.get(1));
      return mention.isTime(arguments.get(0))
              && mention.isTime(remainder.get(0))
              && isMonotoneIn(remainder, 0)
          ? Optional.of(parser.build("#1 // #2", remainder.get(0), remainder.get(1)))
          : Optional.empty();
    }
    int time = name.matches("date_?part") ? 1 : 0;
    if (!isMonotoneIn(arguments, time)) {
      return Optional.empty();
    }
    Optional<String> unit =
        name.equals("strftime")
            ? unitOfFormat(arguments.get(arguments.size() - 1))
            : unitOfPart(time == 1 ? Ascii.toLowerCase(literalText(arguments.get(0))) : name);
    return unit.map(
        found -> parser.build("date_trunc(#1, #2)", parser.text(found), arguments.get(time)));
  }

  private static Optional<String> unitOfPart(String part) {
    return UNITS_BY_PART.entrySet().stream()
        .filter(unit -> part.matches("(" + unit.getKey() + ")s?"))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  private static Optional<String> unitOfFormat(JsonNode format) {
    String known = "";
    for (Map.Entry<String, String> unit : LETTERS) {
      known += unit.getValue();
      if (is(format, "CONSTANT")
          && !literalText(format).replaceAll("%-?[" + known + "]", "").contains("%")) {
        return Optional.of(unit.getKey());
      }
    }
    return Optional.empty();
  }

  private boolean isMonotone(JsonNode expression) {
    if (mention.isTime(expression)) {
      return mention.time().sortsByTime();
    }
    if (is(expression, "CAST")) {
      return castType(expression).matches(ORDERED_TYPES) && isMonotone(expression.path("child"));
    }
    List<JsonNode> arguments = arguments(expression);
    String name = function(expression);
    boolean ofFirst = isMonotoneIn(arguments, 0);
    boolean ofSecond = !ofFirst && isMonotoneIn(arguments, 1);
    String first = arguments.isEmpty() ? "" : literalText(arguments.get(0));
    return switch (name) {
      case "*" -> ofFirst || ofSecond;
      // A month after 30 and 31 January is the same day, so the hours of the two days interleave.
      case "+", "-" ->
          (ofFirst || ofSecond)
              && !expression
                  .toString()
                  .matches("(?is).*(to_|\\d\\s*)(mon|y|quart|dec|cent|mille).*");
      case "date_trunc", "datetrunc" -> ofSecond;
      case "time_bucket" ->
          ofSecond
              && (arguments.stream().skip(2).flatMap(TimeTerms::zonesIn).findAny().isEmpty()
                  || isUnshifted(arguments.get(1)));
      case "date_part", "datepart" -> ofSecond && first.matches("(?i)epoch|years?");
      case "date_diff", "datediff" -> ofSecond || isMonotoneIn(arguments, 2);
      case "timezone" ->
          ofSecond
              && (first.equalsIgnoreCase("UTC")
                  || (zonesIn(arguments.get(0)).findAny().isPresent()
                      && isUnshifted(arguments.get(1))));
      case "left" -> ofFirst;
      case "substr", "substring" ->
          ofFirst && arguments.size() > 1 && literalText(arguments.get(1)).equals("1");
      case "strptime" ->
          ofFirst
              && arguments.size() == 2
              && literalText(arguments.get(1))
                  .replaceAll("%(.)|.", "$1")
                  .matches("Y(m(d(H(MS?)?)?)?)?");
      default -> ofFirst && name.matches(OF_FIRST);
    };
  }

  /** Whether one operand only rises or only falls with the time, and the others are constants. */
  private boolean isMonotoneIn(List<JsonNode> operands, int position) {
    return position < operands.size()
        && IntStream.range(0, operands.size())
            .allMatch(at -> at == position || mention.isConstant(operands.get(at)))
        && isMonotone(operands.get(position));
  }

  /**
   * Local time falls back when the clocks change. {@link Steps} tests both sides of each change,
   * and can tell when that is only if the time has not been shifted first.
   */
  private static boolean isUnshifted(JsonNode time) {
    return zonesIn(time).findAny().isEmpty()
        && descendants(time).noneMatch(node -> function(node).matches("[-+]"));
  }

  /** The time zones other than UTC that an expression names. */
  static Stream<ZoneId> zonesIn(JsonNode expression) {
    return descendants(expression)
        .map(Expressions::literalText)
        .filter(
            text -> !text.equals("UTC") && ZoneRulesProvider.getAvailableZoneIds().contains(text))
        .map(ZoneId::of);
  }
}
