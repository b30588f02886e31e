package dev.cuvee.format.transform;

import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Coercions;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Arithmetic, comparisons and SQL's three-valued logic. */
final class Operators {
  private static final Pattern FIGURE = Pattern.compile("[+-]?\\d[\\d.,]*");

  private Operators() {}

  /** Exact, unless an operand is floating or a quotient has over 34 digits. */
  static Formula arithmetic(Call call, char operator) {
    return call.takes(2, 2)
        .onBoth((as, left, right) -> calculate(as.number(left), operator, as.number(right)));
  }

  private static Object calculate(Number left, char operator, Number right) {
    if (isFloating(left)
        || isFloating(right)
        || ((operator == '/' || operator == '%') && right.doubleValue() == 0)) {
      double a = widened(left);
      double b = widened(right);
      return switch (operator) {
        case '+' -> a + b;
        case '-' -> a - b;
        case '*' -> a * b;
        case '/' -> a / b;
        default -> a % b;
      };
    }
    BigDecimal a = Values.decimal(left);
    BigDecimal b = Values.decimal(right);
    return Values.narrow(
        switch (operator) {
          case '+' -> a.add(b);
          case '-' -> a.subtract(b);
          case '*' -> a.multiply(b);
          case '/' -> a.divide(b, MathContext.DECIMAL128);
          default -> a.remainder(b);
        });
  }

  /** A decimal that is out of a double's range counts too: 1e999999999 + 1 would never end. */
  private static boolean isFloating(Number number) {
    return number instanceof BigDecimal decimal
        ? Math.abs(decimal.scale()) > Double.MAX_EXPONENT
        : !(number instanceof Long);
  }

  /** A float keeps the digits that it shows, so that a FLOAT of 0.1 equals 0.1. */
  private static double widened(Number number) {
    return number instanceof Float ? Double.parseDouble(Values.text(number)) : number.doubleValue();
  }

  static Formula equality(Call call, boolean wanted) {
    boolean hasWord = call.takes(2, 2).arguments().stream().anyMatch(Operators::isWord);
    return call.onBoth(
        (as, left, right) -> {
          if (hasWord && (left instanceof Number || right instanceof Number)) {
            return !wanted;
          }
          return (Values.isNaN(left) || Values.isNaN(right))
              ? null
              : (compare(as, left, right) == 0) == wanted;
        });
  }

  /** A literal such as 'N/A', which no number equals. */
  private static boolean isWord(Formula formula) {
    return formula instanceof Formula.Constant constant
        && constant.value() instanceof String text
        && text.chars().noneMatch(Character::isDigit);
  }

  /**
   * Two cells that are both numbers are ordered as numbers, though a CSV file gives them as text.
   */
  static Formula ordering(Call call, IntPredicate holds) {
    boolean hasLiteral =
        call.takes(2, 2).arguments().stream().anyMatch(Formula.Constant.class::isInstance);
    return call.onBoth(
        (as, left, right) -> {
          if (!hasLiteral && isFigure(left) && isFigure(right)) {
            return holds.test(compare(as, as.number(left), as.number(right)));
          }
          return (Values.isNaN(left) || Values.isNaN(right))
              ? null
              : holds.test(compare(as, left, right));
        });
  }

  private static boolean isFigure(Object value) {
    return value instanceof String text && FIGURE.matcher(text).matches();
  }

  private static int compare(Coercions as, Object left, Object right) {
    if (left instanceof String a && right instanceof String b) {
      return a.compareTo(b);
    }
    Number a = left instanceof String && right instanceof Boolean ? flag(left) : as.number(left);
    Number b = right instanceof String && left instanceof Boolean ? flag(right) : as.number(right);
    if (a instanceof Long x && b instanceof Long y) {
      return Long.compare(x, y);
    }
    return isFloating(a) || isFloating(b)
        ? Double.compare(widened(a) + 0.0, widened(b) + 0.0)
        : Values.decimal(a).compareTo(Values.decimal(b));
  }

  private static Long flag(Object text) {
    return Objects.equals(truth(text), true) ? 1L : 0L;
  }

  /** AND is decided by a false operand, and OR by a true one. */
  static Formula logic(Call call, boolean decisive) {
    List<Formula> operands = call.arguments();
    return row -> {
      Boolean result = !decisive;
      for (Formula operand : operands) {
        Boolean truth = truth(operand.evaluate(row));
        if (truth == null) {
          result = null;
        } else if (truth == decisive) {
          return decisive;
        }
      }
      return result;
    };
  }

  static @Nullable Boolean truth(@Nullable Object value) {
    if (value == null || value instanceof Boolean) {
      return (Boolean) value;
    }
    String text = Values.text(value);
    try {
      return Values.truth(text);
    } catch (BadValueException e) {
      throw new BadValueException(Excerpts.of(text) + " " + e.getMessage());
    }
  }
}
