package dev.cuvee.broker.answers;

import static dev.cuvee.broker.syntax.Expressions.arguments;
import static dev.cuvee.broker.syntax.Expressions.castType;
import static dev.cuvee.broker.syntax.Expressions.descendants;
import static dev.cuvee.broker.syntax.Expressions.function;
import static dev.cuvee.broker.syntax.Expressions.is;
import static dev.cuvee.broker.syntax.Expressions.literalText;
import static dev.cuvee.broker.syntax.Expressions.type;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.broker.syntax.Parser;
import dev.cuvee.broker.view.TableView.Column;
import dev.cuvee.format.segment.HelperColumn;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The sum and the count of a linear expression over the loaded rows behind one stored row. For
 * {@code 2 * ms + 1} the sum is {@code 2 * ms$sum + ms$count}.
 */
final class Totals {
  private static final String INTEGER_TYPES =
      "bigint|int8|long|hugeint|int128|integer|int|int4|decimal|numeric";

  /**
   * The parts are built on demand, so that a count does not need a kept sum.
   *
   * @param isKnown if not null, the condition under which the stored row decides the sum and the
   *     count
   */
  private record Total(
      Supplier<JsonNode> sum, Supplier<JsonNode> count, @Nullable JsonNode isKnown) {}

  private final Mention mention;
  private final Needs needs;
  private final Parser parser;
  private final Function<String, String> explain;

  Totals(Mention mention, Needs needs, Parser parser, Function<String, String> explain) {
    this.mention = mention;
    this.needs = needs;
    this.parser = parser;
    this.explain = explain;
  }

  JsonNode sum(JsonNode expression) {
    Total total = of(expression);
    return checked(total, total.sum().get());
  }

  JsonNode count(JsonNode expression) {
    // Rounding never makes a time null.
    Total total = mention.isTime(expression) ? ofKey(expression) : of(expression);
    return checked(total, total.count().get());
  }

  private JsonNode checked(Total total, JsonNode value) {
    if (total.isKnown() == null) {
      return value;
    }
    String message =
        explain.apply(
            "some of the rolled-up rows have a value of one metric and not of the other, and a rollup does not keep which; add up their sums instead, or put coalesce(..., 0) around each");
    return parser.build(
        "CASE WHEN #1 THEN #2 ELSE error(#3) END", total.isKnown(), value, parser.text(message));
  }

  private Total of(JsonNode expression) {
    if (!Branches.results(expression).isEmpty()) {
      return ofChoice(expression);
    }
    if (!mention.readsMetric(expression)) {
      return ofKey(needs.key(expression));
    }
    Optional<Column> metric = mention.references().columnOf(expression);
    if (metric.isPresent()) {
      return new Total(
          () -> needs.helper(metric.get(), HelperColumn.SUM, "the sum"),
          () -> needs.count(metric.get()),
          null);
    }
    if (is(expression, "CAST")) {
      return ofCast(expression);
    }
    JsonNode choices = expression.path("children");
    if (type(expression).equals("OPERATOR_COALESCE") && choices.size() == 2) {
      return withDefault(of(choices.get(0)), needs.key(choices.get(1)));
    }
    List<JsonNode> operands = arguments(expression);
    return switch (function(expression) + operands.size()) {
      case "+1" -> of(operands.get(0));
      case "-1" -> negated(of(operands.get(0)));
      case "+2" -> added(operands.get(0), operands.get(1), false);
      case "-2" -> added(operands.get(0), operands.get(1), true);
      case "/2" -> scaled(operands.get(0), "#1 / #2", operands.get(1));
      case "*2" ->
          mention.readsMetric(operands.get(0))
              ? scaled(operands.get(0), "#1 * #2", operands.get(1))
              : scaled(operands.get(1), "#1 * #2", operands.get(0));
      default -> throw notLinear();
    };
  }

  private Total ofKey(JsonNode key) {
    return new Total(
        () -> parser.build("#1 * #2", widened(key), needs.rows()),
        () -> unlessNull(key, needs.rows()),
        null);
  }

  private Total ofChoice(JsonNode choice) {
    Branches.conditions(choice).forEach(needs::key);
    List<Total> branches = Branches.results(choice).stream().map(this::of).toList();
    Function<Function<Total, JsonNode>, JsonNode> choose =
        part -> Branches.with(choice, branches.stream().map(part).toList());
    boolean isAlwaysKnown = branches.stream().allMatch(branch -> branch.isKnown() == null);
    return new Total(
        () -> choose.apply(branch -> branch.sum().get()),
        () -> choose.apply(branch -> branch.count().get()),
        isAlwaysKnown ? null : choose.apply(this::knownWhen));
  }

  /** A cast that could round a value is not linear. */
  private Total ofCast(JsonNode cast) {
    JsonNode child = cast.path("child");
    boolean isWhole =
        mention
            .references()
            .columnOf(child)
            .filter(metric -> metric.type().equals("BIGINT"))
            .isPresent();
    Total total = of(child);
    if (castType(cast).matches("double|float8")) {
      return new Total(
          () -> parser.build("#1::DOUBLE", total.sum().get()), total.count(), total.isKnown());
    }
    if (!isWhole || !castType(cast).matches(INTEGER_TYPES)) {
      throw notLinear();
    }
    return new Total(
        () -> parser.build("cast_to_type(#1, list_sum([#2]))", total.sum().get(), cast),
        total.count(),
        null);
  }

  private Total withDefault(Total value, JsonNode fallback) {
    Supplier<JsonNode> sum =
        () ->
            parser.build(
                "coalesce(#1 + #2 * (#3 - #4), #1, #2 * #3)",
                value.sum().get(),
                widened(fallback),
                needs.rows(),
                value.count().get());
    return new Total(
        sum,
        () -> parser.build("if(#1 IS NULL, #2, #3)", fallback, value.count().get(), needs.rows()),
        value.isKnown());
  }

  private Total negated(Total value) {
    return new Total(
        () -> parser.build("-#1", widened(value.sum().get())), value.count(), value.isKnown());
  }

  private Total scaled(JsonNode operand, String template, JsonNode factor) {
    if (mention.readsMetric(factor)) {
      throw notLinear();
    }
    Total value = of(operand);
    needs.key(factor);
    return new Total(
        () -> parser.build(template, widened(value.sum().get()), factor),
        () -> unlessNull(factor, value.count().get()),
        value.isKnown());
  }

  private Total added(JsonNode left, JsonNode right, boolean subtracts) {
    if (!mention.readsMetric(left)) {
      return shifted(subtracts ? negated(of(right)) : of(right), "#1 + #2 * #3", left);
    }
    if (!mention.readsMetric(right)) {
      return shifted(of(left), subtracts ? "#1 - #2 * #3" : "#1 + #2 * #3", right);
    }
    Total one = of(left);
    Total other = subtracts ? negated(of(right)) : of(right);
    JsonNode oneCount = one.count().get();
    JsonNode otherCount = other.count().get();
    // A null on either side drops the row's other value too, and the totals do not say which that
    // is.
    JsonNode nullsMatch =
        parser.build(
            oneCount.equals(otherCount) ? "true" : "(least(#1, #2) = 0 OR least(#1, #2) = #3)",
            oneCount,
            otherCount,
            needs.rows());
    return new Total(
        () -> parser.build("#1 + #2", widened(one.sum().get()), other.sum().get()),
        () ->
            oneCount.equals(otherCount)
                ? oneCount
                : parser.build("least(#1, #2)", oneCount, otherCount),
        parser.build("#1 AND #2 AND #3", knownWhen(one), knownWhen(other), nullsMatch));
  }

  private Total shifted(Total value, String template, JsonNode offset) {
    needs.key(offset);
    return new Total(
        () ->
            parser.build(
                template, widened(value.sum().get()), widened(offset), value.count().get()),
        () -> unlessNull(offset, value.count().get()),
        value.isKnown());
  }

  private JsonNode knownWhen(Total total) {
    return Objects.requireNonNullElseGet(total.isKnown(), () -> parser.build("true"));
  }

  private JsonNode unlessNull(JsonNode key, JsonNode count) {
    return literalText(key).matches("[0-9.]+")
        ? count
        : parser.build("if(#1 IS NULL, 0, #2)", key, count);
  }

  /** Gives a value the type that {@code sum} adds in, since a total may overflow its own type. */
  private JsonNode widened(JsonNode value) {
    boolean isWide =
        literalText(value).matches("[0-9.]{1,6}")
            || value.at("/literal/kind").asText().equals("NULL_LITERAL")
            || (function(value).matches("[-+*/]") && !needsCast(value));
    return isWide ? value : parser.build("cast_to_type(#1, list_sum([#1]))", value);
  }

  /** Arithmetic that was built here already has a widened operand. */
  private static boolean needsCast(JsonNode arithmetic) {
    return descendants(arithmetic).noneMatch(node -> function(node).equals("cast_to_type"));
  }

  private static NeedsRawRows notLinear() {
    return new NeedsRawRows(
        "a rollup keeps each metric's sum, so only a linear expression of metrics can be added up or counted, such as 2 * a + b");
  }
}
