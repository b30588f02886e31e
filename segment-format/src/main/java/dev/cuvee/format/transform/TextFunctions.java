package dev.cuvee.format.transform;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.cuvee.format.limits.RowLimits;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Values;
import java.util.List;
import java.util.Map;

/** Functions of text. Those that could make far more than they take measure it first. */
final class TextFunctions {
  private TextFunctions() {}

  static Object single(Object value) {
    if (value instanceof List || value instanceof Map) {
      throw new BadValueException(Excerpts.of(Values.text(value)) + " is not a single value");
    }
    return value;
  }

  static String text(Object value) {
    return Values.text(single(value));
  }

  /** As in Pinot, a third argument is the separator. */
  static Formula concat(Call call) {
    Formula separator = call.has(2) ? call.arguments().get(2) : new Formula.Constant("");
    return row -> {
      Object left = call.arguments().get(0).evaluate(row);
      Object right = call.arguments().get(1).evaluate(row);
      Object between = separator.evaluate(row);
      return left == null || right == null || between == null
          ? null
          : text(left) + Values.text(between) + text(right);
    };
  }

  static Formula split(Call call) {
    Splitter parts = splitter(call).omitEmptyStrings();
    return call.on(
        0,
        (as, value) -> {
          RowLimits.LARGEST.nestedValues().check(Iterables.size(parts.split(text(value))));
          return parts.splitToList(text(value));
        });
  }

  static Formula replace(Call call) {
    Splitter parts = splitter(call);
    String old = call.literal(1);
    String replacement = call.literal(2);
    return call.on(
        0,
        (as, value) -> {
          String text = text(value);
          long uses = Iterables.size(parts.split(text)) - 1L;
          RowLimits.LARGEST
              .cellChars()
              .check(text.length() + uses * (replacement.length() - old.length()));
          return text.replace(old, replacement);
        });
  }

  private static Splitter splitter(Call call) {
    if (call.literal(1).isEmpty()) {
      throw new IllegalArgumentException("needs a text that is not empty as argument 2");
    }
    return Splitter.on(call.literal(1));
  }
}
