package dev.cuvee.format.text;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.TimeFormat;
import org.jspecify.annotations.Nullable;

/**
 * How a file spells values as text.
 *
 * @param listDelimiter what parts the values of a multi-value cell; null if nothing does
 * @param decimalMark null if undeclared, and then only unambiguous numbers are read
 * @param timePattern a spelling of times that is tried before all others
 * @param nullText text that stands for no value
 */
public record TextOptions(
    @Nullable Character listDelimiter,
    @Nullable Character decimalMark,
    @Nullable TimeFormat timePattern,
    @Nullable String nullText) {

  /** How a schema spells a {@code defaultNullValue}. */
  static final TextOptions PLAIN = new TextOptions(null, '.', null, null);

  public static TextOptions parse(Settings settings) {
    Character listDelimiter = settings.character("multiValueDelimiter");
    if (!settings.flag("multiValueDelimiterEnabled", true)) {
      listDelimiter = null;
    } else if (listDelimiter == null) {
      listDelimiter = ';';
    }
    Character decimalMark = settings.character("decimalSeparator");
    if (decimalMark != null && decimalMark != '.' && decimalMark != ',') {
      throw settings.refusal("decimalSeparator", decimalMark.toString(), "use '.' or ','");
    }
    return new TextOptions(
        listDelimiter, decimalMark, timePattern(settings), settings.text("nullStringValue"));
  }

  private static @Nullable TimeFormat timePattern(Settings settings) {
    String pattern = settings.text("timePattern");
    try {
      return pattern == null ? null : TimeFormat.parse("1:DAYS:SIMPLE_DATE_FORMAT:" + pattern);
    } catch (InvalidInputException e) {
      throw settings.refusal(
          "timePattern",
          String.valueOf(pattern),
          "use a Joda pattern such as 'dd/MM/yyyy HH:mm' or 'dd/MM/yyyy HH:mm tz(Europe/Paris)'");
    }
  }
}
