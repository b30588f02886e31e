package dev.cuvee.format.text;

import com.fasterxml.jackson.core.io.NumberInput;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the numbers of one column of one file. Plain numbers take a fast path. Decimal commas and
 * grouped digits are read where they can mean only one thing: {@code 12,5} and {@code 1,234.5}, but
 * not {@code 1,234}, and not {@code 1.234} beside {@code 12,5}.
 */
final class NumberParser {
  private static final char UNKNOWN = 0;
  private static final int MAX_CHARS = 400;
  private static final int DIGITS_THAT_FIT_A_LONG = 18;
  private static final String EXPONENT = "([eE][+-]?\\d{1,4})?";
  private static final Pattern WITH_POINT = grammar("\\.", ",");
  private static final Pattern WITH_COMMA = grammar(",", "\\.");
  private static final Pattern MAYBE_THOUSANDS = Pattern.compile("[+-]?[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern CURRENCY = Pattern.compile("(?<=^[+-]?)\\p{Sc} ?| ?\\p{Sc}$");
  private static final String SETTLE_IT = "set the decimalSeparator setting to '.' or ','";

  private final boolean isDeclared;
  private char decimalMark;
  private @Nullable String currency;

  NumberParser(@Nullable Character declaredMark) {
    this.isDeclared = declaredMark != null;
    this.decimalMark = declaredMark == null ? UNKNOWN : declaredMark;
  }

  private static Pattern grammar(String mark, String group) {
    // The middle groups may have two digits, as in India's 12,34,567.
    String whole = "(\\d+|[1-9]\\d{0,2}([%s ']\\d{2,3})*[%s ']\\d{3})".formatted(group, group);
    return Pattern.compile("[+-]?(%s(%s\\d*)?|%s\\d+)%s".formatted(whole, mark, mark, EXPONENT));
  }

  long parseLong(char[] text, int from, int to) {
    boolean negative = text[from] == '-';
    int start = negative ? from + 1 : from;
    if (start < to && to - start <= DIGITS_THAT_FIT_A_LONG) {
      long value = 0;
      int i = start;
      for (int digit; i < to && (digit = text[i] - '0') >= 0 && digit <= 9; i++) {
        value = value * 10 + digit;
      }
      if (i == to) {
        return negative ? -value : value;
      }
    }
    BigDecimal value = new BigDecimal(plain(new String(text, from, to - from), true));
    if (value.stripTrailingZeros().scale() > 0) {
      throw new BadValueException("is not a whole number");
    }
    try {
      return value.longValueExact();
    } catch (ArithmeticException e) {
      throw new BadValueException("does not fit in 64 bits");
    }
  }

  BigDecimal parseDecimal(char[] text, int from, int to) {
    return new BigDecimal(plain(new String(text, from, to - from), false));
  }

  /** Also reads NaN and the infinities. With {@code single}, rounds to the nearest float. */
  double parseDouble(char[] text, int from, int to, boolean single) {
    if (isPlain(text, from, to)) {
      return finite(text, from, to - from, single);
    }
    String cell = new String(text, from, to - from);
    return switch (cell.toLowerCase(Locale.ROOT)) {
      case "nan", "-nan" -> Double.NaN;
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> {
        char[] plain = plain(cell, false).toCharArray();
        yield finite(plain, 0, plain.length, single);
      }
    };
  }

  /** Digits with at most a sign, an exponent and a point that agrees with the earlier rows. */
  private boolean isPlain(char[] text, int from, int to) {
    boolean hasPoint = false;
    for (int i = from; i < to; i++) {
      char c = text[i];
      if (c == '.' && !hasPoint && decimalMark == '.') {
        hasPoint = true;
      } else if ((c < '0' || c > '9') && c != '-' && c != '+' && c != 'e' && c != 'E') {
        return false;
      }
    }
    return to - from <= MAX_CHARS;
  }

  private static double finite(char[] text, int offset, int length, boolean single) {
    double value;
    try {
      value =
          single
              ? NumberInput.parseFloat(text, offset, length, true)
              : NumberInput.parseDouble(text, offset, length, true);
    } catch (NumberFormatException e) {
      throw notANumber();
    }
    if (Double.isInfinite(value)) {
      throw new BadValueException("is too large for a " + (single ? "FLOAT" : "DOUBLE"));
    }
    return value;
  }

  /** The number as Java spells it. */
  private String plain(String cell, boolean whole) {
    if (cell.length() > MAX_CHARS) {
      throw notANumber();
    }
    String text =
        withoutCurrency(
            Normalizer.normalize(cell, Normalizer.Form.NFKC).replace('\u2212', '-').strip());
    boolean pointFits = WITH_POINT.matcher(text).matches();
    boolean commaFits = WITH_COMMA.matcher(text).matches();
    if (!pointFits && !commaFits) {
      throw notANumber();
    }
    if (isDeclared) {
      if (decimalMark == '.' ? !pointFits : !commaFits) {
        throw new BadValueException("is not a number with decimalSeparator '" + decimalMark + "'");
      }
    } else if (text.indexOf('.') >= 0 || text.indexOf(',') >= 0) {
      if (MAYBE_THOUSANDS.matcher(text).matches() && (whole || text.indexOf(',') >= 0)) {
        throw new BadValueException("may hold thousands or decimals; " + SETTLE_IT);
      }
      char mark = pointFits ? '.' : ',';
      if (decimalMark != UNKNOWN && decimalMark != mark) {
        throw new BadValueException(
            "mixes points and commas with the numbers above it; " + SETTLE_IT);
      }
      decimalMark = mark;
    }
    return text.replaceAll(decimalMark == ',' ? "[. ']" : "[, ']", "").replace(',', '.');
  }

  private String withoutCurrency(String text) {
    Matcher sign = CURRENCY.matcher(text);
    if (!sign.find()) {
      return text;
    }
    String found = sign.group().strip();
    if (currency != null && !currency.equals(found)) {
      throw new BadValueException("is not in " + currency + ", as the amounts above it are");
    }
    currency = found;
    return sign.replaceFirst("");
  }

  private static BadValueException notANumber() {
    return new BadValueException(
        "is not a number; if it marks a missing value, name it in the nullStringValue setting");
  }
}
