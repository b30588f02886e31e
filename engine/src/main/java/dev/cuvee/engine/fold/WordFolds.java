package dev.cuvee.engine.fold;

import dev.cuvee.format.InvalidInputException;
import java.util.Arrays;

/** Folds of one word. They go through the rows as they came, so a sum's order is fixed. */
public final class WordFolds {
  private WordFolds() {}

  public static Fold anyBit(int word) {
    return (rows, groups, result) -> {
      long[] values = rows.word(word);
      long[] totals = result.word(word);
      int[] groupOfRow = groups.groupOfRow;
      for (int row = 0; row < groups.rowCount; row++) {
        totals[groupOfRow[row]] |= values[row];
      }
    };
  }

  public static Fold longSum(int word, String column) {
    return (rows, groups, result) -> {
      long[] values = rows.word(word);
      long[] totals = result.word(word);
      int[] groupOfRow = groups.groupOfRow;
      long overflow = 0;
      for (int row = 0; row < groups.rowCount; row++) {
        long before = totals[groupOfRow[row]];
        long after = before + values[row];
        totals[groupOfRow[row]] = after;
        overflow |= (before ^ after) & (values[row] ^ after);
      }
      if (overflow < 0) {
        throw overflowOf(column);
      }
    };
  }

  /** A sum that may wrap on its way. The true sum is {@code word + carryWord * 2^64}. */
  public static Fold wideSum(int word, int carryWord) {
    return (rows, groups, result) -> {
      long[] values = rows.word(word);
      long[] carries = rows.word(carryWord);
      long[] totals = result.word(word);
      long[] totalCarries = result.word(carryWord);
      for (int row = 0; row < groups.rowCount; row++) {
        int group = groups.groupOfRow[row];
        long before = totals[group];
        long after = before + values[row];
        boolean wrapped = ((before ^ after) & (values[row] ^ after)) < 0;
        totals[group] = after;
        totalCarries[group] += carries[row] + (wrapped ? Long.signum(values[row]) : 0);
      }
    };
  }

  public static InvalidInputException overflowOf(String column) {
    return new InvalidInputException(
        "The sum of '" + column + "' overflows a LONG; make the metric DOUBLE");
  }

  public static Fold doubleSum(int word, String column) {
    return (rows, groups, result) -> {
      long[] values = rows.word(word);
      long[] totals = result.word(word);
      int[] groupOfRow = groups.groupOfRow;
      for (int row = 0; row < groups.rowCount; row++) {
        double before = Double.longBitsToDouble(totals[groupOfRow[row]]);
        double value = Double.longBitsToDouble(values[row]);
        double after = before + value;
        if (!Double.isFinite(after)
            && (Double.isNaN(after) || (Double.isFinite(before) && Double.isFinite(value)))) {
          throw new InvalidInputException(
              "The sum of '%s' is not a number that a DOUBLE holds: %s + %s"
                  .formatted(column, before, value));
        }
        totals[groupOfRow[row]] = Double.doubleToRawLongBits(after);
      }
    };
  }

  /** The least value or, with {@code greatest}, the greatest. Words order as signed numbers. */
  public static Fold extreme(int word, boolean greatest) {
    // The complement turns the order round, so that one loop serves both.
    long flip = greatest ? -1 : 0;
    return (rows, groups, result) -> {
      long[] values = rows.word(word);
      long[] best = result.word(word);
      int[] groupOfRow = groups.groupOfRow;
      Arrays.fill(best, 0, groups.count, neutral(greatest));
      for (int row = 0; row < groups.rowCount; row++) {
        best[groupOfRow[row]] = least(best[groupOfRow[row]] ^ flip, values[row] ^ flip) ^ flip;
      }
    };
  }

  /** {@link Math#min} without its branch, which the rows of small groups take at random. */
  private static long least(long first, long second) {
    long difference = first - second;
    // The sign of the difference, corrected where it overflowed.
    long isLess = difference ^ ((first ^ second) & (difference ^ first));
    return second + (difference & (isLess >> 63));
  }

  /** The value that is never the only least or, with {@code greatest}, the only greatest. */
  public static long neutral(boolean greatest) {
    return greatest ? Long.MIN_VALUE : Long.MAX_VALUE;
  }

  /**
   * Takes a word, or the complement of a string's index, from the row with the earliest or {@code
   * latest} time. Among rows of that time, first takes the first that came and last the last.
   */
  public static Fold byTime(int part, int timeWord, boolean latest) {
    return (rows, groups, result) -> {
      long[] times = rows.word(timeWord);
      int[] groupOfRow = groups.groupOfRow;
      int[] picks = Arrays.copyOf(groups.firstRows, groups.count);
      for (int row = 0; row < groups.rowCount; row++) {
        int pick = picks[groupOfRow[row]];
        picks[groupOfRow[row]] = (times[row] >= times[pick]) == latest ? row : pick;
      }
      result.gatherWord(rows, timeWord, picks);
      if (part >= 0) {
        result.gatherWord(rows, part, picks);
      } else {
        result.gatherStrings(rows, ~part, picks);
      }
    };
  }
}
