package dev.cuvee.format.text;

import com.fasterxml.jackson.core.io.NumberInput;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the numbers of one column of one file. Plain numbers take a fast path. Most numbers with a
 * decimal comma or grouped digits have only one reading, as {@code 12,5} and {@code 1,234.5} do.
 * The rest of the file decides what {@code 1,234} and {@code 1.234} are: see {@link FileNumbers}.
 */
final class NumberParser {
  private static final int MAX_CHARS = 400;
  private static final int DIGITS_THAT_FIT_A_LONG = 18;
  private static final Pattern WITH_POINT = grammar("\\.", ",");
  private static final Pattern WITH_COMMA = grammar(",", "\\.");
  private static final Pattern CURRENCY = Pattern.compile("(?<=^[+-]?)\\p{Sc} ?| ?\\p{Sc}$");

  /** Accountants write a negative amount as (12.50), $(12.50) or 12.50-. */
  private static final Pattern DEBIT =
      Pattern.compile("(?<sign>\\p{Sc})? ?\\((?<bracketed>[^()+-]+)\\)|(?<trailing>[^()+-]+)-");

  private final String column;
  private final FileNumbers file;
  private final boolean isDeclared;
  private DecimalMark decimalMark;
  private @Nullable String currency;

  NumberParser(String column, TextOptions options) {
    Character declared = options.decimalMark();
    this.column = column;
    this.file = options.fileNumbers();
    this.isDeclared = declared != null;
    this.decimalMark =
        declared == null
            ? DecimalMark.UNKNOWN
            : declared == '.' ? DecimalMark.POINT : DecimalMark.COMMA;
  }

  /**
   * Grouped digits have one kind of separator and no exponent, so that {@code 1 234,567} and {@code
   * 1,500E+03} have one reading. The middle groups may have two digits, as in India's 12,34,567.
   */
  private static Pattern grammar(String mark, String group) {
    String ungrouped = "(\\d+(%1$s\\d*)?|%1$s\\d+)([eE][+-]?\\d{1,4})?".formatted(mark);
    String grouped =
        "[1-9]\\d{0,2}(?<gap>[%s '])(\\d{2,3}\\k<gap>)*\\d{3}(%s\\d*)?".formatted(group, mark);
    return Pattern.compile("[+-]?(%s|%s)".formatted(ungrouped, grouped));
  }

  static DecimalMark markShownBy(String cell) {
    if (cell.length() > MAX_CHARS || !hasMark(cell)) {
      return DecimalMark.UNKNOWN;
    }
    String text = CURRENCY.matcher(normalized(cell)).replaceFirst("");
    boolean pointFits = WITH_POINT.matcher(text).matches();
    if (pointFits == WITH_COMMA.matcher(text).matches()) {
      return DecimalMark.UNKNOWN;
    }
    return pointFits ? DecimalMark.POINT : DecimalMark.COMMA;
  }

  private static boolean hasMark(String text) {
    return text.indexOf('.') >= 0 || text.indexOf(',') >= 0;
  }

  private static String normalized(String cell) {
    String text =
        Normalizer.normalize(cell, Normalizer.Form.NFKC)
            .replace('\u2212', '-')
            .replace('\u2019', '\'')
            .strip();
    Matcher debit = DEBIT.matcher(text);
    return debit.matches() ? debit.replaceFirst("-${sign}${bracketed}${trailing}") : text;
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
    if (text[to - 1] != '-' && isPlain(text, from, to)) {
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
      if (c == '.' && !hasPoint && decimalMark == DecimalMark.POINT) {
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
    String text = withoutCurrency(normalized(cell));
    boolean pointFits = WITH_POINT.matcher(text).matches();
    boolean commaFits = WITH_COMMA.matcher(text).matches();
    if (!pointFits && !commaFits) {
      throw notANumber();
    }
    if (pointFits != commaFits) {
      adopt(pointFits ? DecimalMark.POINT : DecimalMark.COMMA);
    } else if (decimalMark == DecimalMark.UNKNOWN && hasMark(text)) {
      decimalMark = file.settle(!whole && text.indexOf('.') >= 0);
    }
    return text.replaceAll(decimalMark == DecimalMark.COMMA ? "[. ']" : "[, ']", "")
        .replace(',', '.');
  }

  /** Takes the mark of a number that has only one reading as the column's. */
  private void adopt(DecimalMark mark) {
    if (mark == decimalMark) {
      return;
    }
    if (isDeclared) {
      throw new BadValueException(
          "is not a number with the decimal separator '%s'; if this file has another, give it in the decimalSeparator setting"
              .formatted(decimalMark == DecimalMark.POINT ? '.' : ','));
    }
    file.saw(mark);
    if (decimalMark != DecimalMark.UNKNOWN) {
      throw new BadValueException(
          "mixes points and commas with the numbers above it; " + FileNumbers.REMEDY);
    }
    decimalMark = mark;
  }

  private String withoutCurrency(String text) {
    Matcher sign = CURRENCY.matcher(text);
    if (!sign.find()) {
      return text;
    }
    String found = sign.group().strip();
    if (!found.equals(currency)) {
      file.sawSign(column, found);
      currency = found;
    }
    return sign.replaceFirst("");
  }

  private static BadValueException notANumber() {
    return new BadValueException(
        "is not a number; if it marks a missing value, name it in the nullStringValue setting");
  }
}
