package dev.cuvee.format.text;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.PatternFaults;
import dev.cuvee.format.time.TimeFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a file spells values as text.
 *
 * @param listDelimiter what parts the values of a multi-value cell; null if nothing does
 * @param decimalMark null if undeclared, and then the file's numbers must show it
 * @param timePattern a spelling of times that is tried before all others
 * @param nullText text that stands for no value
 * @param truncatesTimes whether a time may lose what its TIMESTAMP or DATE field cannot hold
 * @param file what the columns of the file that is being read share; null before one is
 */
public record TextOptions(
    @Nullable Character listDelimiter,
    @Nullable Character decimalMark,
    @Nullable TimeFormat timePattern,
    @Nullable String nullText,
    boolean truncatesTimes,
    @Nullable FileNumbers file) {

  /** How a schema spells a {@code defaultNullValue}. */
  public static final TextOptions PLAIN = new TextOptions(null, '.', null, null, true, null);

  public static final String TRUNCATE_TIMES = "truncateTimes";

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
        listDelimiter,
        decimalMark,
        timePattern(settings),
        settings.text("nullStringValue"),
        settings.flag(TRUNCATE_TIMES, false),
        null);
  }

  public TextOptions forFile(FileNumbers numbers) {
    return new TextOptions(
        listDelimiter, decimalMark, timePattern, nullText, truncatesTimes, numbers);
  }

  public TextOptions withDecimalMark(@Nullable Character mark) {
    return new TextOptions(listDelimiter, mark, timePattern, nullText, truncatesTimes, file);
  }

  /** For the file's typed values, whose spelling is not the file's choice. */
  public TextOptions plain() {
    return new TextOptions(null, '.', null, null, truncatesTimes, null);
  }

  FileNumbers fileNumbers() {
    return file != null
        ? file
        : new FileNumbers(() -> DecimalMark.LIKELY_POINT, new Currencies(null));
  }

  private static @Nullable TimeFormat timePattern(Settings settings) {
    String pattern = settings.text("timePattern");
    if (pattern == null) {
      return null;
    }
    TimeFormat format;
    try {
      format = TimeFormat.parse("1:DAYS:SIMPLE_DATE_FORMAT:" + pattern);
    } catch (InvalidInputException e) {
      throw settings.refusal(
          "timePattern",
          pattern,
          "use a Joda pattern such as 'dd/MM/yyyy HH:mm' or 'dd/MM/yyyy HH:mm tz(Europe/Paris)'");
    }
    Optional<String> fault = PatternFaults.inReading(format);
    if (fault.isPresent()) {
      throw settings.refusal("timePattern", pattern, fault.get());
    }
    return format;
  }
}
