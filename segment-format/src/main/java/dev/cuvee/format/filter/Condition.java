package dev.cuvee.format.filter;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.RowLevels;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Gives each row one of three truths. In their order, "and" is the least and "or" the greatest. */
interface Condition {
  byte FALSE = 0;
  byte UNKNOWN = 1;
  byte TRUE = 2;

  /** No row's truth is below {@code least} or above {@code greatest}. */
  record Span(int least, int greatest) {}

  byte[] evaluate(Function<Column, ColumnVector> vectors, int rows);

  /** What the rows can give, by what is known without reading them. */
  default Span span(Function<Column, ColumnFacts> facts) {
    return new Span(FALSE, TRUE);
  }

  /** "And" if all must hold, else "or". Of no parts, the first is true and the second false. */
  record Join(List<Condition> parts, boolean all) implements Condition {
    @Override
    public byte[] evaluate(Function<Column, ColumnVector> vectors, int rows) {
      byte[] truths = new byte[rows];
      Arrays.fill(truths, all ? TRUE : FALSE);
      for (Condition part : parts) {
        byte[] more = part.evaluate(vectors, rows);
        for (int row = 0; row < rows; row++) {
          truths[row] = (byte) joined(truths[row], more[row]);
        }
      }
      return truths;
    }

    @Override
    public Span span(Function<Column, ColumnFacts> facts) {
      return parts.stream()
          .map(part -> part.span(facts))
          .reduce(
              all ? new Span(TRUE, TRUE) : new Span(FALSE, FALSE),
              (a, b) -> new Span(joined(a.least, b.least), joined(a.greatest, b.greatest)));
    }

    private int joined(int first, int second) {
      return all ? Math.min(first, second) : Math.max(first, second);
    }
  }

  /** Leaves an unknown truth unknown. */
  record Not(Condition negated) implements Condition {
    @Override
    public byte[] evaluate(Function<Column, ColumnVector> vectors, int rows) {
      byte[] truths = negated.evaluate(vectors, rows);
      for (int row = 0; row < rows; row++) {
        truths[row] = (byte) (TRUE - truths[row]);
      }
      return truths;
    }

    @Override
    public Span span(Function<Column, ColumnFacts> facts) {
      Span span = negated.span(facts);
      return new Span(TRUE - span.greatest, TRUE - span.least);
    }
  }

  /** Makes an unknown truth false. */
  record IsTrue(Condition tested) implements Condition {
    @Override
    public byte[] evaluate(Function<Column, ColumnVector> vectors, int rows) {
      byte[] truths = tested.evaluate(vectors, rows);
      for (int row = 0; row < rows; row++) {
        truths[row] &= TRUE;
      }
      return truths;
    }

    @Override
    public Span span(Function<Column, ColumnFacts> facts) {
      Span span = tested.span(facts);
      return new Span(span.least & TRUE, span.greatest & TRUE);
    }
  }

  /** True where any of a row's values passes. Each dictionary entry is tested once. */
  record AnyValue(Column column, ValueTest test, byte ofNull) implements Condition {
    @Override
    public byte[] evaluate(Function<Column, ColumnVector> vectors, int rows) {
      ColumnVector vector = vectors.apply(column);
      ValueTest remembered = column.type().isByteString() ? oncePerString(vector, test) : test;
      byte[] truths = new byte[rows];
      for (int row = 0; row < rows; row++) {
        if (vector.isNull(row)) {
          truths[row] = ofNull;
          continue;
        }
        truths[row] = ofNull == TRUE && vector.levels(row) != null ? TRUE : FALSE;
        for (int i = vector.firstValue(row); i < vector.firstValue(row + 1); i++) {
          truths[row] |= remembered.test(vector, i) ? TRUE : FALSE;
        }
      }
      return truths;
    }

    @Override
    public Span span(Function<Column, ColumnFacts> facts) {
      ColumnFacts known = facts.apply(column);
      int least = column.multiValue() || mayAnswer(false, known) ? FALSE : TRUE;
      int greatest = mayAnswer(true, known) ? TRUE : FALSE;
      return known.mayBeNull()
          ? new Span(Math.min(least, ofNull), Math.max(greatest, ofNull))
          : new Span(least, greatest);
    }

    private boolean mayAnswer(boolean answer, ColumnFacts known) {
      ColumnVector values = known.dictionary();
      return values == null
          ? test.mayAnswer(answer, known)
          : IntStream.range(0, values.rowCount()).anyMatch(i -> test.test(values, i) == answer);
    }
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

  /** An empty list is not null. */
  static Condition isNull(Column column) {
    return column.multiValue()
        ? ofEachRow(column, (vector, row) -> vector.isNull(row) ? TRUE : FALSE)
        : new AnyValue(column, new ValueTest.AnyOf((vector, index) -> false, List.of()), TRUE);
  }

  /** True where a list has a null in it. */
  static Condition holdsNull(Column column) {
    return ofEachRow(
        column,
        (vector, row) ->
            vector.isNull(row) ? UNKNOWN : RowLevels.holdNull(vector.levels(row)) ? TRUE : FALSE);
  }

  private static Condition ofEachRow(Column column, BiFunction<ColumnVector, Integer, Byte> truth) {
    return (vectors, rows) -> {
      ColumnVector vector = vectors.apply(column);
      byte[] truths = new byte[rows];
      for (int row = 0; row < rows; row++) {
        truths[row] = truth.apply(vector, row);
      }
      return truths;
    };
  }

  /** True where a row's values pass the tests one for one. */
  static Condition wholeList(Column column, List<ValueTest> tests) {
    return ofEachRow(
        column,
        (vector, row) -> {
          int first = vector.firstValue(row);
          boolean same =
              vector.firstValue(row + 1) - first == tests.size()
                  && !RowLevels.holdNull(vector.levels(row));
          for (int i = 0; same && !vector.isNull(row) && i < tests.size(); i++) {
            same = tests.get(i).test(vector, first + i);
          }
          return vector.isNull(row) ? UNKNOWN : same ? TRUE : FALSE;
        });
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
