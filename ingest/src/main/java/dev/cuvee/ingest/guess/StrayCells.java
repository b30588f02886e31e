package dev.cuvee.ingest.guess;

import com.google.common.collect.Multiset;
import dev.cuvee.format.text.Excerpts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Finds the few cells that keep a column from being numbers or times, such as an n/a or a total.
 * Each result is the rest of a message that starts with "column 'x'".
 */
final class StrayCells {
  /** What people, databases and spreadsheets write in the place of a number. */
  private static final Pattern NO_NUMBER =
      Pattern.compile("(?i)n/?a|n\\.a\\.|null|none|nil|\\\\N|[-–—?.]+|#[A-Z/0]+[!?]?");

  /** Days since 1900, from 1982 to 2064. */
  private static final Pattern DAY_NUMBER = Pattern.compile("[345]\\d{4}([.,]\\d+)?");

  private static final Pattern EPOCH_OR_DAY = Pattern.compile("\\d{8,}(\\.\\d+)?");

  /** A column with at most one other cell in this many is meant to hold numbers. */
  private static final int CELLS_PER_STRAY = 10;

  /** So is a column of at least this many cells, all but one of which are numbers. */
  private static final int CELLS_FOR_ONE_STRAY = 3;

  private StrayCells() {}

  /** Such cells must not quietly turn a metric into text, which a rollup would group by. */
  static Optional<String> amongNumbers(Multiset<String> cells, Predicate<String> isNumber) {
    List<String> strays = new ArrayList<>();
    long texts = 0;
    for (String cell : cells.elementSet()) {
      if (!isNumber.test(cell)) {
        strays.add(cell);
        texts += NO_NUMBER.matcher(cell).matches() ? 0 : cells.count(cell);
        boolean isOnlyOne = texts == 1 && cells.size() >= CELLS_FOR_ONE_STRAY;
        if (texts * CELLS_PER_STRAY > cells.size() && !isOnlyOne) {
          return Optional.empty();
        }
      }
    }
    if (strays.isEmpty() || strays.size() == cells.elementSet().size()) {
      return Optional.empty();
    }
    String remedy =
        texts == 0 && strays.size() == 1
            ? "if that marks a missing value, add --set 'nullStringValue=%s'"
                .formatted(strays.get(0))
            : "mend those cells";
    return Optional.of("has numbers and also %s; %s".formatted(Excerpts.of(strays), remedy));
  }

  /** Numbers count as times only in a column that is named as one. */
  static Optional<String> amongTimes(
      Multiset<String> cells, boolean isNamed, Predicate<String> isDate) {
    List<String> strays =
        cells.elementSet().stream()
            .filter(cell -> !isDate.test(cell))
            .filter(cell -> !isNamed || !EPOCH_OR_DAY.matcher(cell).matches())
            .toList();
    if (strays.isEmpty()) {
      return Optional.empty();
    }
    if (isNamed && strays.stream().allMatch(DAY_NUMBER.asMatchPredicate())) {
      return Optional.of(
          "seems to hold a spreadsheet's day numbers, such as %s; format it as dates, and save the file again"
              .formatted(Excerpts.of(strays.get(0))));
    }
    return 2L * strays.stream().mapToInt(cells::count).sum() > cells.size()
        ? Optional.empty()
        : Optional.of(
            "has times and also %s; mend those cells, or take out rows that are not data, such as a total"
                .formatted(Excerpts.of(strays)));
  }
}
