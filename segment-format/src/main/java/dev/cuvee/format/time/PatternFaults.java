package dev.cuvee.format.time;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds the Joda patterns that are valid but lose part of a time. In {@code DD/MM/YYYY}, for
 * example, {@code DD} is the day of the year, so every date would fall in January.
 */
public final class PatternFaults {
  private static final Pattern QUOTED_OR_LETTERS = Pattern.compile("'[^']*'|([a-zA-Z])\\1*");
  private static final String YEAR = "yYx";
  private static final String DAY = "dD";
  private static final String HOUR = "HhKk";

  private final String pattern;
  private final List<MatchResult> fields;

  private PatternFaults(String pattern) {
    this.pattern = pattern;
    this.fields =
        QUOTED_OR_LETTERS.matcher(pattern).results().filter(run -> run.group(1) != null).toList();
  }

  /** The fault and its remedy. Part of a time, such as {@code HH:mm}, is no fault here. */
  public static Optional<String> in(TimeFormat format) {
    return new PatternFaults(format.patternText()).mixedUpLetters();
  }

  /** The same for a pattern that must give a whole point in time. */
  public static Optional<String> inReading(TimeFormat format) {
    PatternFaults faults = new PatternFaults(format.patternText());
    return faults.mixedUpLetters().or(faults::missingField);
  }

  private Optional<String> mixedUpLetters() {
    if (!has(YEAR + DAY)) {
      return Optional.empty();
    }
    StringBuilder likely = new StringBuilder(pattern);
    List<String> reasons = new ArrayList<>();
    for (int index = 0; index < fields.size(); index++) {
      MatchResult field = fields.get(index);
      char meant = likelyLetter(index);
      String run = String.valueOf(meant).repeat(field.group().length());
      likely.replace(field.start(), field.end(), run);
      if (meant != letter(index)) {
        reasons.add(field.group() + " is " + meaning(letter(index)));
      }
    }
    // In Joda, Y reads as y does. The usual letter is shown only beside a real fault.
    return reasons.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "%s, so times would be read or written wrongly; you probably mean '%s'"
                .formatted(String.join(" and ", reasons), likely.toString().replace("YY", "yy")));
  }

  private char likelyLetter(int index) {
    char letter = letter(index);
    return switch (letter) {
      case 'D' -> hasMonth() ? 'd' : letter;
      case 'm' -> isMonth(index) ? 'M' : letter;
      case 'M' -> isMonth(index) ? letter : 'm';
      case 'h', 'K' -> has("a") ? letter : 'H';
      case 'H', 'k' -> has("a") ? 'h' : letter;
      case 'S' -> isOneOf(index - 1, "mM") && isOneOf(index - 2, HOUR) ? 's' : letter;
      case 's' -> isOneOf(index - 1, "sS") ? 'S' : letter;
      case 'x' -> hasMonth() && !has("w") ? 'y' : letter;
      case 'y', 'Y' -> has("w") && !hasMonth() && !has(DAY) ? 'x' : letter;
      default -> letter;
    };
  }

  /** An m or M is the minute if it follows the hour, unless it starts the date: "HH MM/dd". */
  private boolean isMonth(int index) {
    boolean followsHour = isOneOf(index - 1, HOUR);
    if (letter(index) == 'm') {
      return !followsHour && !isOneOf(index + 1, "s");
    }
    boolean followsColon = pattern.startsWith(":", fields.get(index).start() - 1);
    return letter(index) == 'M'
        && (!followsHour || (!followsColon && isOneOf(index + 1, DAY + YEAR)));
  }

  private boolean hasMonth() {
    return IntStream.range(0, fields.size()).anyMatch(this::isMonth);
  }

  private static String meaning(char letter) {
    return switch (letter) {
      case 'D' -> "the day of the year";
      case 'm' -> "the minute";
      case 'M' -> "the month";
      case 'h', 'K' -> "an hour of a 12-hour clock, without AM or PM";
      case 'H', 'k' -> "an hour of a 24-hour clock, which ignores AM and PM";
      case 'S' -> "a fraction of a second";
      case 's' -> "the second";
      case 'x' -> "the year that a week belongs to";
      default -> "the calendar year, which may not be the week's";
    };
  }

  private Optional<String> missingField() {
    if (!fields.isEmpty() && !has(YEAR)) {
      return Optional.of("it has no year, so all times would fall in one; add the year, as yyyy");
    }
    return has("d") && !hasMonth()
        ? Optional.of("it has no month, so all times would fall in January; add the month, as MM")
        : Optional.empty();
  }

  private char letter(int index) {
    return fields.get(index).group().charAt(0);
  }

  private boolean isOneOf(int index, String letters) {
    return index >= 0 && index < fields.size() && letters.indexOf(letter(index)) >= 0;
  }

  private boolean has(String letters) {
    return IntStream.range(0, fields.size()).anyMatch(index -> isOneOf(index, letters));
  }
}
