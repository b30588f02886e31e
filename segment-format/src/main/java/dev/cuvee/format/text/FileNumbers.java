package dev.cuvee.format.text;

import com.google.common.base.Suppliers;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What the numeric columns of one file share. A file has one convention, so {@code 1.250,50} in any
 * column and row shows that {@code 1.500} is fifteen hundred.
 */
public final class FileNumbers {
  static final String REMEDY = "set the decimalSeparator setting to '.' or ','";

  private final Supplier<DecimalMark> lookAhead;
  private final Currencies currencies;
  private final Map<String, String> signs = new HashMap<>();
  private final Set<DecimalMark> shown = EnumSet.noneOf(DecimalMark.class);
  private DecimalMark assumed = DecimalMark.UNKNOWN;

  /** {@code lookAhead} searches the whole file. It is called once at most, and only if needed. */
  public FileNumbers(Supplier<DecimalMark> lookAhead, Currencies currencies) {
    this.lookAhead = Suppliers.memoize(lookAhead::get);
    this.currencies = currencies;
  }

  /** The currency signs that this file has, by column. */
  public Map<String, String> signs() {
    return Map.copyOf(signs);
  }

  /** Takes over what a later part of the file has shown. False if it was read by another mark. */
  public boolean absorb(FileNumbers later) {
    signs.putAll(later.signs);
    shown.addAll(later.shown);
    shown.addAll(List.of(assumed, later.assumed));
    shown.remove(DecimalMark.UNKNOWN);
    return shown.size() <= 1;
  }

  void sawSign(String column, String sign) {
    currencies.check(column, sign);
    signs.put(column, sign);
  }

  /** Notes the mark of a number that has only one reading. */
  void saw(DecimalMark mark) {
    if (assumed != DecimalMark.UNKNOWN && assumed != mark) {
      // Rows above were read with the other mark, so skipping this row would not be enough.
      throw new BadValueException(
          "mixes points and commas with the file's other numbers, some of which may hold thousands or decimals; "
              + REMEDY,
          true);
    }
    shown.add(mark);
  }

  /** The mark by which to read a number such as {@code 1.500} or {@code 1,500}. */
  DecimalMark settle(boolean mayHaveDecimalPoint) {
    DecimalMark mark =
        switch (shown.size()) {
          case 0 -> lookAhead.get();
          case 1 -> shown.iterator().next();
          default -> DecimalMark.UNKNOWN;
        };
    if (mark == DecimalMark.UNKNOWN || (mark == DecimalMark.LIKELY_POINT && !mayHaveDecimalPoint)) {
      throw new BadValueException("may hold thousands or decimals; " + REMEDY);
    }
    assumed = mark == DecimalMark.COMMA ? mark : DecimalMark.POINT;
    return assumed;
  }
}
