package dev.cuvee.format.table;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.Periods;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Parsers of single values. Each error says what arrived and what would work. */
public final class Settings {
  private Settings() {}

  /** Puts the setting's name in front of what is wrong with it. */
  static <T> T named(String key, Supplier<T> parser) {
    try {
      return parser.get();
    } catch (InvalidInputException e) {
      throw new InvalidInputException(key + ": " + e.getMessage(), e);
    }
  }

  /** A blank value is the same as none. */
  static <T> Optional<T> get(Map<String, String> keys, String key, Function<String, T> parser) {
    return Optional.ofNullable(keys.get(key))
        .filter(text -> !text.isBlank())
        .map(text -> named(key, () -> parser.apply(text)));
  }

  static List<String> names(String text) {
    return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text);
  }

  public static boolean flag(String text) {
    return oneOf(true, false).apply(text);
  }

  public static long positiveLong(String text) {
    return wholeNumber(text, 1, Long.MAX_VALUE);
  }

  public static int positiveInt(String text) {
    return (int) wholeNumber(text, 1, Integer.MAX_VALUE);
  }

  public static long wholeNumber(String text, long min, long max) {
    Long number = Longs.tryParse(text.strip());
    if (number == null || number < min || number > max) {
      throw new InvalidInputException(
          "'%s' is not a whole number from %s to %s".formatted(text, min, max));
    }
    return number;
  }

  static Duration period(String text) {
    Duration period = Periods.parse(text);
    if (period.isNegative()) {
      throw new InvalidInputException("'" + text + "' is negative; use 0d or more");
    }
    return period;
  }

  /** Picks a choice by its name, in any letter case. */
  @SafeVarargs
  public static <T> Function<String, T> oneOf(T... choices) {
    return text ->
        Arrays.stream(choices)
            .filter(choice -> choice.toString().equalsIgnoreCase(text.strip()))
            .findFirst()
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "'%s' is not one of %s".formatted(text, Arrays.toString(choices))));
  }
}
