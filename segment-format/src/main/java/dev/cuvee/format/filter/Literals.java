package dev.cuvee.format.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Doubles;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.filter.ValueTest.Comparison;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.time.Interval;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Compares a column's values with a filter's literals. A literal that the column cannot hold is
 * refused: it would match nothing, and a compaction would then drop every row.
 */
final class Literals {
  private static final Pattern DIGIT_BORDER = Pattern.compile("(?<=\\d)(?=\\D)|(?<=\\D)(?=\\d)");
  private static final Pattern FINER_THAN_MILLIS = Pattern.compile("[.,]\\d{3}(\\d+)");
  private static final BigDecimal LEAST_LONG = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal GREATEST_LONG = BigDecimal.valueOf(Long.MAX_VALUE);

  private Literals() {}

  /** Whether {@code sign} holds of a value's order to the literal, in the column's own type. */
  static ValueTest typed(Column column, String literal, IntPredicate sign) {
    DataType type = column.type();
    if (type.isFloating()) {
      double number = floating(column, literal);
      // Adding zero makes the two zeros one.
      return new Comparison(
          (vector, index) -> Double.compare(vector.getDouble(index) + 0.0, number + 0.0),
          sign,
          literal);
    }
    if (type == DataType.BIG_DECIMAL) {
      BigDecimal number = number(column, literal);
      return new Comparison(
          (vector, index) -> vector.getDecimal(index).compareTo(number), sign, literal);
    }
    if (type.isByteString()) {
      ByteStrings bytes = new ByteStrings();
      bytes.add(type == DataType.BYTES ? hex(column, literal) : literal.getBytes(UTF_8));
      return new Comparison(
          (vector, index) -> vector.strings().compare((int) vector.values()[index], bytes, 0),
          sign,
          literal);
    }
    BigDecimal number = number(column, literal);
    BigDecimal floor = number.max(LEAST_LONG).min(GREATEST_LONG).setScale(0, RoundingMode.FLOOR);
    long whole = floor.longValueExact();
    int atWhole = floor.compareTo(number);
    return new Comparison(
        (vector, index) -> {
          long value = vector.values()[index];
          return value == whole ? atWhole : Long.compare(value, whole);
        },
        sign,
        Long.toString(whole));
  }

  /**
   * As {@link #typed}, by one of Druid's orderings. Text that is no number is in no number range.
   */
  static ValueTest ordered(Column column, String ordering, String literal, IntPredicate sign) {
    boolean text = column.type() == DataType.STRING || column.type() == DataType.JSON;
    if (ordering.equals(text ? "lexicographic" : "numeric")) {
      return typed(column, literal, sign);
    }
    if (ordering.equals("numeric")) {
      double number = number(column, literal).doubleValue();
      return (vector, index) -> {
        Double value = Doubles.tryParse(vector.getText(index));
        return value != null && !value.isNaN() && sign.test(Double.compare(value + 0.0, number));
      };
    }
    if (ordering.equals("version")) {
      ToIntFunction<String> order = Versions.comparedTo(literal);
      return (vector, index) -> sign.test(order.applyAsInt(vector.getText(index)));
    }
    Comparator<String> order =
        switch (ordering) {
          case "lexicographic" -> Comparator.naturalOrder();
          case "alphanumeric" -> Literals::compareAlphanumeric;
          case "strlen" ->
              Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

          default ->
              throw new InvalidInputException(
                  "ordering is '%s'; use lexicographic, numeric, alphanumeric, strlen or version"
                      .formatted(ordering));
        };
    return (vector, index) -> sign.test(order.compare(vector.getText(index), literal));
  }

  /** Runs of digits compare as numbers, and the rest as text without regard to case. */
  private static int compareAlphanumeric(String first, String second) {
    String[] firstRuns = DIGIT_BORDER.split(first, -1);
    String[] secondRuns = DIGIT_BORDER.split(second, -1);
    for (int i = 0; i < Math.min(firstRuns.length, secondRuns.length); i++) {
      int order =
          firstRuns[i].matches("\\d+") && secondRuns[i].matches("\\d+")
              ? new BigDecimal(firstRuns[i]).compareTo(new BigDecimal(secondRuns[i]))
              : firstRuns[i].compareToIgnoreCase(secondRuns[i]);
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(firstRuns.length, secondRuns.length);
  }

  static ValueTest anyOf(Column column, List<String> literals) {
    return new ValueTest.AnyOf(
        lookUp(column, literals),
        literals.stream().map(literal -> typed(column, literal, sign -> sign == 0)).toList());
  }

  private static ValueTest lookUp(Column column, List<String> literals) {
    if (column.type() == DataType.BIG_DECIMAL) {
      Set<BigDecimal> numbers = new TreeSet<>();
      literals.forEach(literal -> numbers.add(number(column, literal)));
      return (vector, index) -> numbers.contains(vector.getDecimal(index));
    }
    if (column.type().isByteString()) {
      Set<String> texts = new HashSet<>();
      for (String literal : literals) {
        boolean bytes = column.type() == DataType.BYTES;
        texts.add(bytes ? HexFormat.of().formatHex(hex(column, literal)) : literal);
      }
      return (vector, index) -> texts.contains(vector.getText(index));
    }
    Set<Long> words = new HashSet<>();
    ColumnVector probe = new ColumnVector(column);
    for (String literal : literals) {
      if (column.type().isFloating()) {
        probe.clear().addDouble(floating(column, literal));
      } else {
        probe.clear().addLong(number(column, literal).longValue());
      }
      if (typed(column, literal, sign -> sign == 0).test(probe, 0)) {
        words.add(probe.values()[0]);
      }
    }
    if (column.type().isFloating() && words.contains(0L)) {
      words.add(Double.doubleToRawLongBits(-0.0));
    }
    return (vector, index) -> words.contains(vector.values()[index]);
  }

  private static double floating(Column column, String literal) {
    Double infinite = literal.endsWith("Infinity") ? Doubles.tryParse(literal) : null;
    double number = infinite != null ? infinite : number(column, literal).doubleValue();
    return column.type() == DataType.FLOAT ? (float) number : number;
  }

  /** As the column stores it. */
  private static BigDecimal number(Column column, String literal) {
    String text = literal.strip().toLowerCase(Locale.ROOT);
    if (column.type() == DataType.BOOLEAN && text.matches("true|false")) {
      return text.equals("true") ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    if (column.type() == DataType.DATE) {
      return BigDecimal.valueOf(days(column, literal));
    }
    if (column.type() == DataType.TIMESTAMP && text.matches("\\d{4}-.*")) {
      Matcher finer = FINER_THAN_MILLIS.matcher(text);
      return BigDecimal.valueOf(Interval.millis(literal.strip()))
          .add(new BigDecimal(finer.find() ? "0." + finer.group(1) : "0"))
          .movePointRight(3);
    }
    // A longer exponent would make a number too long to round.
    if (!text.matches("[+-]?(\\d+\\.?\\d*|\\.\\d+)(e[+-]?\\d{1,3})?")) {
      throw cannotHold(column, literal);
    }
    // Pinot and Druid give a time in milliseconds.
    return new BigDecimal(text).movePointRight(column.type() == DataType.TIMESTAMP ? 3 : 0);
  }

  private static long days(Column column, String literal) {
    if (!literal.strip().matches(SqlLiterals.DAY)) {
      throw cannotHold(column, literal);
    }
    return Math.floorDiv(Interval.millis(literal), Duration.ofDays(1).toMillis());
  }

  private static byte[] hex(Column column, String literal) {
    if (literal.length() % 2 != 0 || !literal.chars().allMatch(HexFormat::isHexDigit)) {
      throw cannotHold(column, literal);
    }
    return HexFormat.of().parseHex(literal);
  }

  private static InvalidInputException cannotHold(Column column, String literal) {
    return new InvalidInputException(
        "'%s' cannot be compared with the %s column '%s'"
            .formatted(literal, column.type(), column.name()));
  }
}
