package dev.cuvee.format.filter;

import dev.cuvee.format.column.ColumnVector;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** A question about one value that is not null. */
interface ValueTest {
  boolean test(ColumnVector vector, int index);

  /** False only if no value within the facts gets this answer. */
  default boolean mayAnswer(boolean answer, ColumnFacts facts) {
    return true;
  }

  /** The sign of a value's order to a literal, in the order of the column's bounds. */
  interface Order {
    int of(ColumnVector vector, int index);
  }

  /** A value against a literal, whose text is as {@link ColumnVector#getText} would give it. */
  record Comparison(Order order, IntPredicate sign, String text) implements ValueTest {
    @Override
    public boolean test(ColumnVector vector, int index) {
      return sign.test(order.of(vector, index));
    }

    @Override
    public boolean mayAnswer(boolean answer, ColumnFacts facts) {
      ColumnVector bounds = facts.bounds();
      int least = bounds == null ? -1 : Integer.signum(order.of(bounds, 0));
      int greatest = bounds == null ? 1 : Integer.signum(order.of(bounds, 1));
      return IntStream.rangeClosed(least, greatest)
          .anyMatch(each -> sign.test(each) == answer && (each != 0 || facts.mayHold().test(text)));
    }
  }

  /** Passes what both pass. */
  record Both(ValueTest first, ValueTest second) implements ValueTest {
    @Override
    public boolean test(ColumnVector vector, int index) {
      return first.test(vector, index) && second.test(vector, index);
    }

    @Override
    public boolean mayAnswer(boolean answer, ColumnFacts facts) {
      return answer
          ? first.mayAnswer(true, facts) && second.mayAnswer(true, facts)
          : first.mayAnswer(false, facts) || second.mayAnswer(false, facts);
    }
  }

  /** Passes what one of the choices passes, which {@code lookUp} tells at once. */
  record AnyOf(ValueTest lookUp, List<ValueTest> choices) implements ValueTest {
    @Override
    public boolean test(ColumnVector vector, int index) {
      return lookUp.test(vector, index);
    }

    @Override
    public boolean mayAnswer(boolean answer, ColumnFacts facts) {
      return !answer || choices.stream().anyMatch(choice -> choice.mayAnswer(true, facts));
    }
  }
}
