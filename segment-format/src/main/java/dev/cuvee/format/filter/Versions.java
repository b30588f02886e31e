package dev.cuvee.format.filter;

import com.google.common.base.Splitter;
import dev.cuvee.format.InvalidInputException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Druid's {@code version} ordering, which is Maven's, for bounds that are only numbers and dots. So
 * 1.9 and 1.10-beta come before 1.10, which equals 1.10.0 and comes before 1.10-patch.
 */
final class Versions {
  private static final Pattern NUMBERS = Pattern.compile("[0-9]+(\\.[0-9]+)*+");
  private static final Pattern BEFORE_RELEASE =
      Pattern.compile("(?is)[.-]?((alpha|beta|milestone|rc|cr|snapshot)([0-9.-].*)?|[abm][0-9].*)");
  private static final Pattern RELEASE = Pattern.compile("(?i)[.-]?(0+|ga|final|release)?");

  private Versions() {}

  /** The sign of a version's order to the bound. */
  static ToIntFunction<String> comparedTo(String bound) {
    if (!NUMBERS.matcher(bound).matches()) {
      throw new InvalidInputException(
          "The version ordering needs a bound such as 1.10.2, not '%s'".formatted(bound));
    }
    BigInteger[] boundNumbers = numbers(bound);
    return version -> {
      Matcher numbers = NUMBERS.matcher(version);
      int end = numbers.lookingAt() ? numbers.end() : 0;
      int order = Arrays.compare(numbers(version.substring(0, end)), boundNumbers);
      String qualifier = version.substring(end);
      if (order != 0 || RELEASE.matcher(qualifier).matches()) {
        return order;
      }
      return BEFORE_RELEASE.matcher(qualifier).matches() ? -1 : 1;
    };
  }

  /** Trailing zeros do not count. */
  private static BigInteger[] numbers(String dotted) {
    BigInteger[] numbers =
        Splitter.on('.')
            .omitEmptyStrings()
            .splitToStream(dotted)
            .map(BigInteger::new)
            .toArray(BigInteger[]::new);
    int count = numbers.length;
    while (count > 0 && numbers[count - 1].signum() == 0) {
      count--;
    }
    return Arrays.copyOf(numbers, count);
  }
}
