package dev.cuvee.format.text;

import dev.cuvee.format.time.TimeFormat;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import org.jspecify.annotations.Nullable;

/**
 * Converts {@link Values} to the numbers and times that a function needs. Each file has its own
 * instance.
 */
public final class Coercions {
  private final NumberParser numbers;
  private final DateParser dates = new DateParser(ZoneOffset.UTC);
  private final @Nullable TimeFormat timePattern;

  public Coercions(TextOptions options) {
    this.numbers = new NumberParser(Currencies.TRANSFORM_INPUTS, options);
    this.timePattern = options.timePattern();
  }

  /** A time counts as its epoch milliseconds, and so does text that spells one. */
  public Number number(Object value) {
    if (value instanceof Number number) {
      return number;
    } else if (value instanceof Boolean flag) {
      return flag ? 1L : 0L;
    } else if (value instanceof Temporal time) {
      return Values.millis(time, ZoneOffset.UTC);
    }
    String text = Values.text(value).strip();
    if (!(value instanceof String) || text.isEmpty()) {
      throw new BadValueException(Excerpts.of(text) + " is not a number");
    }
    try {
      return Values.narrow(numbers.parseDecimal(text.toCharArray(), 0, text.length()));
    } catch (BadValueException notANumber) {
      try {
        return timePattern == null
            ? dates.parse(text.toCharArray(), 0, text.length()).toEpochMilli()
            : timePattern.read(text);
      } catch (BadValueException | IllegalArgumentException notATime) {
        throw new BadValueException(Excerpts.of(text) + " " + notANumber.getMessage());
      }
    }
  }

  /** A fraction is cut off. */
  public long whole(Object value) {
    Number number = number(value);
    if (!(number instanceof Long) && !(Math.abs(number.doubleValue()) < 0x1p63)) {
      throw new BadValueException(Excerpts.of(Values.text(value)) + " does not fit in 64 bits");
    }
    return number.longValue();
  }
}
