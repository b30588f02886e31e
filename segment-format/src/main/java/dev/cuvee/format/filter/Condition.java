package dev.cuvee.format.filter;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Gives each row one of three truths. In their order, "and" is the least and "or" the greatest. */
interface Condition {
  byte FALSE = 0;
  byte UNKNOWN = 1;
  byte TRUE = 2;

  /** A question about one value that is not null. */
  interface ValueTest {
    boolean test(ColumnVector vector, int index);
  }

  byte[] evaluate(Function<Column, ColumnVector> vectors, int rows);

  static Condition constant(byte truth) {
    return (vectors, rows) -> {
      byte[] truths = new byte[rows];
      Arrays.fill(truths, truth);
      return truths;
    };
  }

  static Condition join(List<Condition> parts, boolean all) {
    return (vectors, rows) -> {
      byte[] truths = constant(all ? TRUE : FALSE).evaluate(vectors, rows);
      for (Condition part : parts) {
        byte[] more = part.evaluate(vectors, rows);
        for (int row = 0; row < rows; row++) {
          truths[row] =
              (byte) (all ? Math.min(truths[row], more[row]) : Math.max(truths[row], more[row]));
        }
      }
      return truths;
    };
  }

  static Condition not(Condition negated) {
    return (vectors, rows) -> {
      byte[] truths = negated.evaluate(vectors, rows);
      for (int row = 0; row < rows; row++) {
        truths[row] = (byte) (TRUE - truths[row]);
      }
      return truths;
    };
  }

  /** True where any of a row's values passes. Each dictionary entry is tested once. */
  static Condition anyValue(Column column, ValueTest test, byte ofNull) {
    return (vectors, rows) -> {
      ColumnVector vector = vectors.apply(column);
      ValueTest remembered = column.type().isByteString() ? oncePerString(vector, test) : test;
      byte[] truths = new byte[rows];
      for (int row = 0; row < rows; row++) {
        if (vector.isNull(row)) {
          truths[row] = ofNull;
          continue;
        }
        for (int i = vector.firstValue(row); i < vector.firstValue(row + 1); i++) {
          truths[row] |= remembered.test(vector, i) ? TRUE : FALSE;
        }
      }
      return truths;
    };
  }

  private static ValueTest oncePerString(ColumnVector strings, ValueTest test) {
    byte[] answers = new byte[strings.strings().size()];
    Arrays.fill(answers, UNKNOWN);
    return (vector, index) -> {
      int entry = (int) vector.values()[index];
      if (answers[entry] == UNKNOWN) {
        answers[entry] = test.test(vector, index) ? TRUE : FALSE;
      }
      return answers[entry] == TRUE;
    };
  }

  /** True where a row's values pass the tests one for one. */
  static Condition wholeList(Column column, List<ValueTest> tests) {
    return (vectors, rows) -> {
      ColumnVector vector = vectors.apply(column);
      byte[] truths = new byte[rows];
      for (int row = 0; row < rows; row++) {
        int first = vector.firstValue(row);
        boolean same = !vector.isNull(row) && vector.firstValue(row + 1) - first == tests.size();
        for (int i = 0; same && i < tests.size(); i++) {
          same = tests.get(i).test(vector, first + i);
        }
        truths[row] = vector.isNull(row) ? UNKNOWN : same ? TRUE : FALSE;
      }
      return truths;
    };
  }

  /** True where all the columns have a value in common, as text. */
  static Condition sameText(List<Column> columns) {
    return (vectors, rows) -> {
      List<ColumnVector> compared = columns.stream().map(vectors).toList();
      byte[] truths = new byte[rows];
      for (int row = 0; row < rows; row++) {
        Set<String> common = texts(compared.get(0), row);
        boolean anyNull = false;
        for (ColumnVector vector : compared) {
          anyNull |= vector.isNull(row);
          common.retainAll(texts(vector, row));
        }
        truths[row] = anyNull ? UNKNOWN : common.isEmpty() ? FALSE : TRUE;
      }
      return truths;
    };
  }

  private static Set<String> texts(ColumnVector vector, int row) {
    Set<String> texts = new HashSet<>();
    for (int i = vector.firstValue(row);
        !vector.isNull(row) && i < vector.firstValue(row + 1);
        i++) {
      texts.add(vector.getText(i));
    }
    return texts;
  }
}
