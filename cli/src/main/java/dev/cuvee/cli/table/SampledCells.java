package dev.cuvee.cli.table;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.FieldLoader;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.text.TimeCheck;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.SampledColumn;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sampled cells of one column that hold a value. A field fits them only if the parser that will
 * load the files reads every one.
 */
final class SampledCells {
  private final SampledColumn column;
  private final ColumnName wording;
  private final List<String> ofFirstRows;
  private final Multiset<String> all;

  SampledCells(SampledColumn column, @Nullable String nullText) {
    this.column = column;
    this.wording = new ColumnName(column.name());
    this.ofFirstRows = cleaned(column.values(), nullText).toList();
    this.all =
        Stream.concat(ofFirstRows.stream(), cleaned(column.laterValues(), nullText))
            .collect(ImmutableMultiset.toImmutableMultiset());
  }

  private Stream<String> cleaned(List<String> values, @Nullable String nullText) {
    boolean isFloating = column.type() != null && column.type().isFloating();
    return values.stream()
        .map(cell -> isFloating && cell.contains("E") ? new BigDecimal(cell).toPlainString() : cell)
        .map(String::strip)
        .filter(cell -> !cell.isEmpty() && !cell.equals(nullText));
  }

  /** The column's name in the files, by which the flags call it. */
  String name() {
    return column.name();
  }

  String fieldName() {
    return ColumnMatcher.fieldName(name());
  }

  ColumnName wording() {
    return wording;
  }

  /** Null for text, whose type is to be guessed. */
  @Nullable DataType typeInFile() {
    return column.type();
  }

  boolean isList() {
    return column.multiValue();
  }

  boolean hasGaps() {
    return column.hasGaps();
  }

  /** These are typical of the column, whereas the later cells were kept for being unusual. */
  List<String> ofFirstRows() {
    return ofFirstRows;
  }

  Multiset<String> counted() {
    return all;
  }

  Set<String> distinct() {
    return all.elementSet();
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  String first() {
    return all.iterator().next();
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

  /** A refusal that also offers the way out that always works. */
  InvalidInputException refusalUnlessText(String causeAndRemedy) {
    return refusal(
        "%s, or keep the column as text with --type '%s=STRING'".formatted(causeAndRemedy, name()));
  }
}
