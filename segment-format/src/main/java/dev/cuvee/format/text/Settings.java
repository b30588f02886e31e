package dev.cuvee.format.text;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.Periods;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads typed values from a map of text: a server's properties, a file reader's options or a task's
 * config. Each error names the key. The static methods are the parsers to give to {@link #get}.
 */
public final class Settings {
  private final String kind;
  private final Map<String, String> entries;
  private final Set<String> asked = new TreeSet<>();

  public Settings(Map<String, String> entries) {
    this("setting", entries);
  }

  /** Messages call each entry a {@code kind}, such as "reader setting". */
  public Settings(String kind, Map<String, String> entries) {
    this.kind = kind;
    this.entries = entries;
  }

  /** The value exactly as given, for a key whose blank value has a meaning. */
  public @Nullable String text(String key) {
    asked.add(key);
    return entries.get(key);
  }

  public String text(String key, String absent) {
    String text = text(key);
    return text == null ? absent : text;
  }

  /** The value without spaces around it. A blank value is the same as none. */
  public Optional<String> get(String key) {
    return Optional.ofNullable(text(key)).map(String::strip).filter(text -> !text.isEmpty());
  }

  public <T> Optional<T> get(String key, Function<String, T> parser) {
    return get(key).map(text -> named(key, () -> parser.apply(text)));
  }

  /** Its error leaves out the value, in case a secret was put under the wrong key. */
  public boolean flag(String key, boolean absent) {
    String text = get(key).orElse(String.valueOf(absent));
    if (!text.matches("(?i)true|false")) {
      throw new InvalidInputException(key + " must be true or false");
    }
    return Boolean.parseBoolean(text);
  }

  public int atLeast(int min, String key, int absent) {
    return get(key, between(min, Integer.MAX_VALUE)).orElse(absent);
  }

  /** A port to listen on; 0 asks for a free one. */
  public int port(String key, int absent) {
    return get(key, between(0, 65_535)).orElse(absent);
  }

  /** The items between commas. */
  public List<String> list(String key) {
    return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text(key, ""));
  }

  /** A period such as {@code 1h}, or a bare number of seconds. It may be negative. */
  public Optional<Duration> seconds(String key) {
    return get(key, text -> Periods.parse(text.matches("-?\\d+") ? text + "s" : text));
  }

  /** One character, or null if the key is absent. A typed {@code \t} means a tab. */
  public @Nullable Character character(String key) {
    String text = text(key);
    if (text == null) {
      return null;
    }
    if (text.equals("\\t")) {
      return '\t';
    }
    if (text.length() != 1 || text.equals("\n") || text.equals("\r")) {
      throw refusal(key, text, "use one character");
    }
    return text.charAt(0);
  }

  public InvalidInputException refusal(String key, String value, String advice) {
    return new InvalidInputException(
        "%s %s is %s; %s".formatted(kind, key, Excerpts.of(value), advice));
  }

  /** Call it last. Refuses a key that nobody has asked for, which is probably misspelt. */
  public void refuseUnknown() {
    for (String key : Sets.difference(new TreeSet<>(entries.keySet()), asked)) {
      String hint =
          Spelling.closest(key, asked)
              .map(meant -> "did you mean " + meant + "?")
              .orElse("the known ones are: " + String.join(", ", asked));
      throw new InvalidInputException("unknown %s %s; %s".formatted(kind, Excerpts.of(key), hint));
    }
  }

  /** Runs a parser, and puts the key in front of its error. */
  public static <T> T named(String key, Supplier<T> parser) {
    try {
      return parser.get();
    } catch (InvalidInputException e) {
      throw new InvalidInputException(key + ": " + e.getMessage(), e);
    }
  }

  public static boolean trueOrFalse(String text) {
    return oneOf(true, false).apply(text);
  }

  public static long positiveLong(String text) {
    return wholeNumber(text, 1, Long.MAX_VALUE);
  }

  public static int positiveInt(String text) {
    return (int) wholeNumber(text, 1, Integer.MAX_VALUE);
  }

  public static Function<String, Integer> between(int min, int max) {
    return text -> (int) wholeNumber(text, min, max);
  }

  public static Duration period(String text) {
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

  private static long wholeNumber(String text, long min, long max) {
    Long number = Longs.tryParse(text.strip());
    if (number == null || number < min || number > max) {
      throw new InvalidInputException(
          "'%s' is not a whole number from %s to %s".formatted(text, min, max));
    }
    return number;
  }
}
