package dev.cuvee.ingest.guess;

import com.google.common.collect.Multiset;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.text.TimeCheck;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.FieldLoader;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The sampled cells of one column. A field fits them only if the parser that will load the files
 * reads every one.
 *
 * @param name the column's name in the files
 * @param typeInFile null for text, whose type is to be guessed
 * @param scale the digits after the point that it needs as a BIG_DECIMAL
 * @param hasGaps whether some row has no value
 * @param firstCells those of the first rows, as text, with lists taken apart and without nulls
 * @param cells the first cells, and from the later rows one cell of each {@link CellShape}
 */
record SampledColumn(
    String name,
    @Nullable DataType typeInFile,
    int scale,
    boolean isList,
    boolean hasGaps,
    List<String> firstCells,
    Multiset<String> cells) {
  String fieldName() {
    return ColumnMatcher.fieldName(name);
  }

  ColumnName wording() {
    return new ColumnName(name);
  }

  Set<String> distinct() {
    return cells.elementSet();
  }

  boolean isEmpty() {
    return cells.isEmpty();
  }

  String first() {
    return cells.iterator().next();
  }

  boolean allMatch(Pattern pattern) {
    return distinct().stream().allMatch(pattern.asMatchPredicate());
  }

  boolean anyMatch(Pattern pattern) {
    return distinct().stream().anyMatch(pattern.asMatchPredicate());
  }

  boolean fit(FieldSpec field, TextOptions spelling) {
    return fault(field, spelling, TimeCheck.NONE, distinct()).isEmpty();
  }

  /** The first cell that a load would refuse, and why. */
  static Optional<String> fault(
      FieldSpec field, TextOptions spelling, TimeCheck check, Collection<String> cells) {
    FieldLoader loader =
        new FieldLoader(field, new ColumnVector(Column.of(field)), spelling, check);
    for (String cell : cells) {
      try {
        loader.add(cell.toCharArray(), 0, cell.length());
      } catch (BadValueException e) {
        return Optional.of(Excerpts.of(cell) + " " + e.getMessage());
      }
    }
    return Optional.empty();
  }

  InvalidInputException refusal(String cause) {
    return new InvalidInputException("column " + Excerpts.of(name()) + " " + cause);
  }

  /** A refusal that also offers to keep the column as text, which always works. */
  InvalidInputException refusalUnlessText(String causeAndRemedy) {
    return refusal(
        "%s, or keep the column as text with --type '%s=STRING'".formatted(causeAndRemedy, name()));
  }
}
