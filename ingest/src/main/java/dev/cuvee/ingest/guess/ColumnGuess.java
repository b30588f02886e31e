package dev.cuvee.ingest.guess;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.text.DecimalMark;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.time.TimeFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The field that suits one column: a time, a metric or a dimension. The user's choices come first,
 * then the type that the files declare, then the cells and the name. Cells with two readings are
 * refused.
 */
final class ColumnGuess {
  /** A leading zero or plus, or more digits than a quantity has. */
  private static final Pattern CODE = Pattern.compile("0\\d+|\\+\\d{7,}|\\d{19,}|\\d+[eE]\\d+");

  /** Among other numbers, (12) is a negative amount. A column of nothing else holds labels. */
  private static final Pattern BRACKETED = Pattern.compile("\\(\\d+\\)|\\d+-");

  private static final Pattern HTTP_STATUS =
      Pattern.compile("10[0-3]|20[0-8]|30[0-8]|4[0-6]\\d|49\\d|5[0-3]\\d");

  /** The types whose distinct values a rollup can count. */
  private static final Set<DataType> COUNTABLE =
      Set.of(DataType.INT, DataType.LONG, DataType.STRING);

  private static final Pattern TRUTH = Pattern.compile("(?i)true|false");

  final SampledColumn column;
  final ColumnChoices.Hints hints;
  final TimeGuess times;
  final NumberGuess numbers;
  final FieldSpec field;

  ColumnGuess(
      SampledColumn column, ColumnChoices.Hints hints, TextOptions options, DecimalMark mark) {
    this.column = column;
    this.hints = hints;
    this.times = new TimeGuess(column, options);
    this.numbers = new NumberGuess(column, options, mark);
    this.field =
        timeField()
            .map(this::asDateIfDeclared)
            .orElseGet(() -> otherField(type()).withScale(column.scale()));
  }

  private Optional<FieldSpec> timeField() {
    if (hints.epochUnit() != null) {
      return Optional.of(times.declaredEpoch(hints.epochUnit()));
    } else if (hints.role() == FieldRole.DATE_TIME) {
      return Optional.of(times.field(true).orElseThrow(times::noTimes));
    }
    boolean isDeclared = hints.declaresTimes();
    return isDeclared || hints.mayBeTime() ? times.field(isDeclared) : Optional.empty();
  }

  /** Dates in text stay a TIMESTAMP, since a later file may have times of day. */
  private FieldSpec asDateIfDeclared(FieldSpec time) {
    DataType declared = hints.type() == null ? column.typeInFile() : hints.type();
    return declared == DataType.DATE && time.dataType() == DataType.TIMESTAMP
        ? FieldSpec.dateTime(time.name(), DataType.DATE, TimeFormat.DATE)
        : time;
  }

  private FieldSpec otherField(DataType type) {
    if (isChosenAsMetric() || (type.isNumeric() && !column.isList() && mayBeMetric())) {
      return FieldSpec.metric(column.fieldName(), type);
    }
    return column.isList()
        ? FieldSpec.multiValue(column.fieldName(), type)
        : FieldSpec.dimension(column.fieldName(), type);
  }

  private DataType type() {
    DataType declared = hints.type();
    if (declared != null) {
      Optional<String> fault = numbers.fault(declared);
      if (fault.isPresent()) {
        throw column.refusal("has values that are not " + declared + ": " + fault.get());
      }
      return declared;
    }
    if (isCode(column) && !isChosenAsMetric()) {
      return DataType.STRING;
    }
    DataType found = Objects.requireNonNullElseGet(column.typeInFile(), this::typeOfText);
    return hints.isCounted() && !COUNTABLE.contains(found) ? DataType.STRING : found;
  }

  private DataType typeOfText() {
    if (column.isEmpty()) {
      return DataType.STRING;
    } else if (column.allMatch(TRUTH)) {
      return DataType.BOOLEAN;
    }
    Optional<DataType> numeric = numbers.type();
    if (numeric.isEmpty() && (isChosenAsMetric() || mayBeMetric())) {
      Optional<InvalidInputException> strays = numbers.strayCells();
      if (strays.isPresent()) {
        throw times.strayCells(false).orElse(strays.get());
      }
    }
    return numeric.orElse(DataType.STRING);
  }

  /** Whether the cells name things, so that they must be kept as they are written. */
  static boolean isCode(SampledColumn column) {
    DataType inFile = column.typeInFile();
    return !column.isList()
        && (inFile == null || inFile == DataType.LONG)
        && (column.wording().isCode() || column.anyMatch(CODE) || column.allMatch(BRACKETED))
        && !isHttpStatus(column);
  }

  /**
   * Queries compare a status as a number, as in {@code >= 500}, so it is neither text nor a metric.
   * Unless the name says so, it takes a 200 and a 404 to tell statuses from amounts.
   */
  private static boolean isHttpStatus(SampledColumn column) {
    return !column.isEmpty()
        && column.allMatch(HTTP_STATUS)
        && (column.wording().isStatus() || column.distinct().containsAll(Set.of("200", "404")));
  }

  boolean isChosenAsMetric() {
    return hints.role() == FieldRole.METRIC;
  }

  private boolean mayBeMetric() {
    return hints.role() != FieldRole.DIMENSION
        && !hints.isFolderKey()
        && !column.wording().isLabel()
        && !column.wording().endsAsCode()
        && !isHttpStatus(column)
        && !isCode(column);
  }

  boolean isMetric() {
    return field.role() == FieldRole.METRIC;
  }

  boolean isNumber() {
    return field.dataType().isNumeric() && field.format() == null;
  }

  boolean hasUsualTimes() {
    return times.hasUsualTimes(field);
  }

  /** Refuses text that a rollup would group by, although it seems meant as a metric. */
  void refuseAmountsAsText() {
    if (field.dataType() == DataType.STRING
        && !column.isList()
        && hints.type() == null
        && mayBeMetric()) {
      numbers.refuseAmountsAsText();
    }
  }
}
