package dev.cuvee.format.time;

import dev.cuvee.format.InvalidInputException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Pinot's period grammar: {@code 1d}, {@code 2h30m}, {@code -1s}. */
public final class Periods {
  private static final Pattern PERIOD =
      Pattern.compile(
          "(?:([+-]?\\d{1,9})d)?(?:([+-]?\\d{1,9})h)?(?:([+-]?\\d{1,9})m)?(?:([+-]?\\d{1,12})s)?",
          Pattern.CASE_INSENSITIVE);
  private static final List<ChronoUnit> UNITS =
      List.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS);

  private Periods() {}

  /** Empty text is zero. */
  public static Duration parse(String text) {
    Matcher matcher = PERIOD.matcher(text.strip());
    if (!matcher.matches()) {
      throw new InvalidInputException(
          "'"
              + text
              + "' is not a period; use days, hours, minutes and seconds, as in 1d or 2h30m");
    }
    Duration total = Duration.ZERO;
    for (int part = 0; part < UNITS.size(); part++) {
      String amount = matcher.group(part + 1);
      if (amount != null) {
        total = total.plus(Long.parseLong(amount), UNITS.get(part));
      }
    }
    return total;
  }
}
