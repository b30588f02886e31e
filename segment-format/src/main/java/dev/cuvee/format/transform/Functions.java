package dev.cuvee.format.transform;

import dev.cuvee.format.sketch.ValueSketches;
import dev.cuvee.format.text.Coercions;
import dev.cuvee.format.text.Values;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The functions and operators that a formula may use, under Pinot's names. */
final class Functions {
  static final String ADVICE =
      "use fromEpoch*, toEpoch*, fromDateTime, toDateTime, dateTrunc, lower, upper, concat, split, replace, coalesce, jsonPath*, jsonFormat, toThetaSketch, toHLL, arithmetic or comparisons";

  private Functions() {}

  /** Throws IllegalArgumentException, with a message that goes on from the function's name. */
  static Formula bind(Call call) {
    return switch (call.canonicalName()) {
      case "+", "plus", "add" -> Operators.arithmetic(call, '+');
      case "-", "minus", "sub" -> Operators.arithmetic(call, '-');
      case "*", "times", "mult" -> Operators.arithmetic(call, '*');
      case "/", "divide", "div" -> Operators.arithmetic(call, '/');
      case "%", "mod" -> Operators.arithmetic(call, '%');
      case "=", "equals" -> Operators.equality(call, true);
      case "!=", "<>", "notequals" -> Operators.equality(call, false);
      case "<", "lessthan" -> Operators.ordering(call, order -> order < 0);
      case "<=", "lessthanorequal" -> Operators.ordering(call, order -> order <= 0);
      case ">", "greaterthan" -> Operators.ordering(call, order -> order > 0);
      case ">=", "greaterthanorequal" -> Operators.ordering(call, order -> order >= 0);
      case "and" -> Operators.logic(call, false);
      case "or" -> Operators.logic(call, true);
      case "not" ->
          call.takes(1, 1).on(0, (as, value) -> Objects.equals(Operators.truth(value), false));
      case "isnull" -> isNull(call.takes(1, 1).arguments().get(0));
      case "coalesce" -> coalesce(call);
      case "lower" ->
          call.takes(1, 1).on(0, (as, value) -> TextFunctions.text(value).toLowerCase(Locale.ROOT));
      case "upper" ->
          call.takes(1, 1).on(0, (as, value) -> TextFunctions.text(value).toUpperCase(Locale.ROOT));
      case "concat" -> TextFunctions.concat(call.takes(2, 3));
      case "split", "stringtoarray" -> TextFunctions.split(call.takes(2, 2));
      case "replace" -> TextFunctions.replace(call.takes(3, 3));
      case "jsonformat" -> call.takes(1, 1).on(0, (as, value) -> Values.json(value));
      case "jsonstringtolistormap", "jsonstringtoarray", "jsonstringtomap" ->
          JsonPaths.parsed(call.takes(1, 1));
      case "jsonpath", "jsonpatharray" -> JsonPaths.find(call.takes(2, 2), (as, value) -> value);
      case "jsonpathstring" -> JsonPaths.find(call.takes(2, 3), (as, value) -> Values.text(value));
      case "jsonpathlong" -> JsonPaths.find(call.takes(2, 3), Coercions::whole);
      case "jsonpathdouble" ->
          JsonPaths.find(call.takes(2, 3), (as, value) -> as.number(value).doubleValue());
      case "tothetasketch" -> sketch(call.takes(1, 2), ValueSketches::theta);
      case "tohll" -> sketch(call.takes(1, 2), ValueSketches::hll);
      case "fromdatetime" -> TimeFunctions.fromDateTime(call.takes(2, 3));
      case "todatetime" -> TimeFunctions.toDateTime(call.takes(2, 3));
      case "datetrunc" -> TimeFunctions.dateTrunc(call.takes(2, 5));
      default ->
          TimeFunctions.epoch(call)
              .orElseThrow(() -> new IllegalArgumentException("is not supported; " + ADVICE));
    };
  }

  private static Formula isNull(Formula argument) {
    return row -> argument.evaluate(row) == null;
  }

  private static Formula coalesce(Call call) {
    return row -> {
      for (Formula argument : call.arguments()) {
        Object value = argument.evaluate(row);
        if (value != null) {
          return value;
        }
      }
      return null;
    };
  }

  private interface Sketcher {
    byte[] of(@Nullable Object value, @Nullable Integer size);
  }

  private static Formula sketch(Call call, Sketcher sketcher) {
    Integer size = call.has(1) ? call.positive(1) : null;
    byte[] empty;
    try {
      empty = sketcher.of(null, size);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException("cannot make this sketch: " + e.getMessage(), e);
    }
    Formula argument = call.arguments().get(0);
    return row -> {
      Object value = argument.evaluate(row);
      return value == null ? empty : sketcher.of(TextFunctions.single(value), size);
    };
  }
}
