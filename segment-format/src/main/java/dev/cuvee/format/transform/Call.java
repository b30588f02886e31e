package dev.cuvee.format.transform;

import com.google.common.primitives.Ints;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Coercions;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Values;
import java.time.DateTimeException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A function's name and arguments, and the ways to make a formula of them. */
record Call(String name, List<Formula> arguments) {
  interface Unary {
    @Nullable Object apply(Coercions as, Object value);
  }

  interface Binary {
    @Nullable Object apply(Coercions as, Object left, Object right);
  }

  /** Pinot's names ignore letter case and underscores. */
  String canonicalName() {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  Call takes(int least, int most) {
    if (arguments.size() < least || arguments.size() > most) {
      throw new IllegalArgumentException(
          "takes %s, not %d"
              .formatted(
                  least == most
                      ? least + (least == 1 ? " argument" : " arguments")
                      : least + " to " + most + " arguments",
                  arguments.size()));
    }
    return this;
  }

  boolean has(int index) {
    return index < arguments.size();
  }

  /** An argument that must be a literal. */
  String literal(int index) {
    if (arguments.get(index) instanceof Formula.Constant constant && constant.value() != null) {
      return Values.text(constant.value());
    }
    throw new IllegalArgumentException(
        "needs a literal, such as 'text' or 5, as argument " + (index + 1));
  }

  String literal(int index, String absent) {
    return has(index) ? literal(index) : absent;
  }

  int positive(int index) {
    Integer number = Ints.tryParse(literal(index));
    if (number == null || number < 1) {
      throw new IllegalArgumentException(
          "needs a positive whole number as argument " + (index + 1));
    }
    return number;
  }

  /** A function of one argument, which is null if that is. */
  Formula on(int index, Unary function) {
    Formula argument = arguments.get(index);
    return row -> {
      Object value = argument.evaluate(row);
      try {
        return value == null ? null : function.apply(row.coercions(), value);
      } catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
        throw new BadValueException(
            "%s cannot take %s: %s"
                .formatted(
                    name,
                    Excerpts.of(Values.text(value)),
                    Excerpts.of(String.valueOf(e.getMessage()))));
      }
    };
  }

  /** A function of the first two arguments, which is null if either is. */
  Formula onBoth(Binary function) {
    Formula first = arguments.get(0);
    Formula second = arguments.get(1);
    return row -> {
      Object left = first.evaluate(row);
      Object right = second.evaluate(row);
      return left == null || right == null ? null : function.apply(row.coercions(), left, right);
    };
  }
}
