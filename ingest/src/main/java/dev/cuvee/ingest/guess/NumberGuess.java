package dev.cuvee.ingest.guess;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.text.Currencies;
import dev.cuvee.format.text.DecimalMark;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.FileNumbers;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.text.TimeCheck;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Whether a column of text holds numbers, and of which type. */
final class NumberGuess {
  private static final Pattern WHOLE = Pattern.compile("[(+−-]?[\\p{Nd}\\h'’,.]+[)-]?");
  private static final Pattern BELOW_THOUSAND = Pattern.compile("-?\\d{1,3}");
  private static final Pattern ROUND_THOUSANDS = Pattern.compile("-?[1-9]\\d{0,2}\\.\\d\\d0");

  /** An amount that a load cannot read as a number, such as 12%, 3.5 kg or USD 12. */
  private static final Pattern WITH_UNIT =
      Pattern.compile(
          "([A-Z]{3}\\h|[A-Z]{1,2}\\p{Sc}\\h?)?[+-]?\\d[\\d.,'\\h]*([%‰]|°[CF]?|\\h\\p{L}{1,4})?");

  private final SampledColumn column;
  private final TextOptions options;
  private final DecimalMark markOfFiles;
  private final Currencies currencies = new Currencies(null);

  /** {@code markOfFiles} settles a number such as 1.500, unless the options declare a mark. */
  NumberGuess(SampledColumn column, TextOptions options, DecimalMark markOfFiles) {
    this.column = column;
    this.options = options;
    this.markOfFiles = markOfFiles;
  }

  /** The decimal mark that the columns of numbers show. UNKNOWN if they disagree. */
  static DecimalMark markOf(
      List<SampledColumn> columns, TextOptions options, boolean usesOtherDelimiter) {
    List<DecimalMark> shown =
        columns.stream()
            .filter(each -> new NumberGuess(each, options, DecimalMark.UNKNOWN).eachIsNumber())
            .flatMap(each -> each.distinct().stream())
            .map(DecimalMark::shownBy)
            .filter(mark -> mark != DecimalMark.UNKNOWN)
            .distinct()
            .toList();
    if (!shown.isEmpty()) {
      return shown.size() == 1 ? shown.get(0) : DecimalMark.UNKNOWN;
    }
    // A program that writes 12 for twelve does not write 1.500 for one and a half.
    boolean looksGrouped =
        columns.stream()
            .anyMatch(each -> each.anyMatch(BELOW_THOUSAND) && each.anyMatch(ROUND_THOUSANDS));
    return usesOtherDelimiter || looksGrouped ? DecimalMark.UNKNOWN : DecimalMark.LIKELY_POINT;
  }

  /** LONG or DOUBLE. Numbers that cannot be read together are refused, and not taken as text. */
  Optional<DataType> type() {
    if (column.allMatch(WHOLE) && !hasDecimalMark() && fault(DataType.LONG).isEmpty()) {
      return Optional.of(DataType.LONG);
    }
    Optional<String> fault = fault(DataType.DOUBLE);
    if (fault.isPresent() && eachIsNumber()) {
      throw column.refusalUnlessText("has numbers, but " + fault.get());
    }
    return fault.isEmpty() ? Optional.of(DataType.DOUBLE) : Optional.empty();
  }

  /** A column of 7.0 and 8.0 is not LONG, because a later file may have 7.5. */
  private boolean hasDecimalMark() {
    Character declared = options.decimalMark();
    char mark = declared != null ? declared : '.';
    return column.distinct().stream().anyMatch(cell -> cell.indexOf(mark) >= 0);
  }

  /** The first cell that is no value of this type, and why. */
  Optional<String> fault(DataType type) {
    TextOptions spelling =
        column.typeInFile() == null
            ? options.forFile(new FileNumbers(() -> markOfFiles, currencies))
            : options.withDecimalMark('.');
    return fault(type, spelling, column.distinct());
  }

  private Optional<String> fault(DataType type, TextOptions spelling, Collection<String> cells) {
    FieldSpec field = FieldSpec.dimension(column.fieldName(), type).withScale(column.scale());
    return SampledColumn.fault(field, spelling, TimeCheck.NONE, cells);
  }

  /** The sign of the amounts, if the cells are numbers that have one. */
  Optional<String> currency() {
    return column.typeInFile() == null && fault(DataType.DOUBLE).isEmpty()
        ? currencies.signOf(column.fieldName())
        : Optional.empty();
  }

  private boolean eachIsNumber() {
    return column.distinct().stream().allMatch(this::isNumber);
  }

  /** With either decimal mark. */
  private boolean isNumber(String cell) {
    return Stream.of('.', ',')
        .map(options::withDecimalMark)
        .anyMatch(spelling -> fault(DataType.DOUBLE, spelling, List.of(cell)).isEmpty());
  }

  /** A few cells such as n/a must not quietly turn a metric into text. */
  Optional<InvalidInputException> strayCells() {
    return StrayCells.amongNumbers(column.cells(), this::isNumber).map(column::refusalUnlessText);
  }

  /** A rollup would group by such amounts, and keep only one of two rows with equal ones. */
  void refuseAmountsAsText() {
    List<String> texts = column.distinct().stream().filter(cell -> !isNumber(cell)).toList();
    long notAmounts =
        texts.stream()
            .filter(WITH_UNIT.asMatchPredicate().negate())
            .mapToLong(column.cells()::count)
            .sum();
    if (!texts.isEmpty() && 2 * notAmounts < column.cells().size()) {
      throw column.refusalUnlessText(
          "seems to hold amounts, but %s is text, so the rollup would group by them; write them as plain numbers"
              .formatted(Excerpts.of(texts.get(0))));
    }
  }
}
