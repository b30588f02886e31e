package dev.cuvee.ingest.guess;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Dates as spreadsheets write them, in which the day or the month may come first. */
final class YearLastDates {
  static final Pattern SHAPE =
      Pattern.compile(
          "\\d{1,2}(?<mark>[/.-])\\d{1,2}\\k<mark>(?<year>\\d{4}|\\d{2})(?<rest>[ T,].*)?");
  private static final Pattern TIME =
      Pattern.compile(
          "(?<gap>[ T,]+)\\d\\d?:\\d\\d(?<seconds>:\\d\\d)?(?<millis>[.,]\\d+)?(?<half> ?[AaPp][Mm])?");

  private YearLastDates() {}

  /** The two patterns that spell a date like this one, which has the {@link #SHAPE}. */
  static List<String> patternsLike(String cell) {
    Matcher date = SHAPE.matcher(cell);
    if (!date.matches()) {
      throw new IllegalArgumentException(cell);
    }
    String mark = date.group("mark");
    String end =
        mark
            + "y".repeat(date.group("year").length())
            + Optional.ofNullable(date.group("rest")).map(YearLastDates::timePattern).orElse("");
    return List.of("d" + mark + "M" + end, "M" + mark + "d" + end);
  }

  private static String timePattern(String text) {
    Matcher time = TIME.matcher(text);
    if (!time.lookingAt()) {
      return "";
    }
    String millis = time.group("millis");
    String half = time.group("half");
    return time.group("gap").replace("T", "'T'")
        + (half == null ? "H:mm" : "h:mm")
        + (time.group("seconds") == null ? "" : ":ss")
        + (millis == null ? "" : millis.replaceAll("\\d", "S"))
        + (half == null ? "" : half.replaceAll("\\S+", "a"));
  }
}
