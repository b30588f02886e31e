package dev.cuvee.ingest.guess;

import dev.cuvee.format.InvalidInputException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How old a row is, in whole hours. There is no unit {@code m}, which people mean as months. */
public record Age(Duration length) {
  private static final Pattern TEXT = Pattern.compile("(\\d{1,5})([hdwy])");
  private static final double DAYS_PER_YEAR = 365.25;

  /** Years are rounded up to whole days, so that a leap day never makes a row go early. */
  static Age parse(String flag, String text) {
    Matcher parts = TEXT.matcher(text.strip());
    if (!parts.matches()) {
      throw new InvalidInputException(
          "%s: '%s' is not an age; give hours, days, weeks or years, as in 36h, 90d, 8w or 2y"
              .formatted(flag, text));
    }
    long amount = Long.parseLong(parts.group(1));
    return new Age(
        switch (parts.group(2)) {
          case "h" -> Duration.ofHours(amount);
          case "d" -> Duration.ofDays(amount);
          case "w" -> Duration.ofDays(7 * amount);
          default -> Duration.ofDays((long) Math.ceil(DAYS_PER_YEAR * amount));
        });
  }

  boolean isWholeDays() {
    return length.toHoursPart() == 0;
  }

  /** As a period of a table config. */
  @Override
  public String toString() {
    return isWholeDays() ? length.toDays() + "d" : length.toHours() + "h";
  }
}
