package dev.cuvee.cli.table;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.text.DecimalMark;
import dev.cuvee.format.text.TextOptions;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * The field that suits one column: a time, a metric or a dimension. The flags come first, then the
 * type that the files declare, then the cells and the name. SampledCells with two readings are
 * refused.
 */
record ColumnGuess(SampledCells cells, TimeGuess times, NumberGuess numbers, FieldSpec field) {
  /** A leading zero or plus, or more digits than a quantity has. */
  private static final Pattern CODE = Pattern.compile("0\\d+|\\+\\d{7,}|\\d{19,}|\\d+[eE]\\d+");

  /** Among other numbers, (12) is a negative amount. A column of nothing else holds labels. */
  private static final Pattern MARKED = Pattern.compile("\\(\\d+\\)|\\d+-");

  private static final Pattern TRUTH = Pattern.compile("(?i)true|false");

  static ColumnGuess of(
      SampledCells cells, ColumnOptions flags, TextOptions options, DecimalMark mark) {
    TimeGuess times = new TimeGuess(cells, options);
    NumberGuess numbers = new NumberGuess(cells, options, mark);
    FieldSpec field =
        timeField(cells, flags, times)
            .orElseGet(() -> otherField(cells, flags, type(cells, flags, times, numbers)));
    return new ColumnGuess(cells, times, numbers, field);
  }

  private static Optional<FieldSpec> timeField(
      SampledCells cells, ColumnOptions flags, TimeGuess times) {
    String name = cells.name();
    TimeUnit unit = flags.epochs.get(name);
    if (unit != null) {
      return Optional.of(times.declaredEpoch(unit));
    } else if (name.equals(flags.time)) {
      return Optional.of(times.field(true).orElseThrow(times::noTimes));
    }
    boolean isDeclared = flags.types.get(name) == DataType.TIMESTAMP;
    return isDeclared || !flags.deniesTimes(name) ? times.field(isDeclared) : Optional.empty();
  }

  private static FieldSpec otherField(SampledCells cells, ColumnOptions flags, DataType type) {
    if (flags.metrics.contains(cells.name())
        || (type.isNumeric() && !cells.isList() && mayBeMetric(cells, flags))) {
      return FieldSpec.metric(cells.fieldName(), type);
    }
    return cells.isList()
        ? FieldSpec.multiValue(cells.fieldName(), type)
        : FieldSpec.dimension(cells.fieldName(), type);
  }

  private static DataType type(
      SampledCells cells, ColumnOptions flags, TimeGuess times, NumberGuess numbers) {
    DataType declared = flags.types.get(cells.name());
    if (declared != null) {
      Optional<String> fault = numbers.fault(declared);
      if (fault.isPresent()) {
        throw cells.refusal("has values that are not " + declared + ": " + fault.get());
      }
      return declared;
    }
    boolean isMetric = flags.metrics.contains(cells.name());
    DataType inFile = cells.typeInFile();
    if (isCode(cells) && !isMetric) {
      return DataType.STRING;
    } else if (inFile != null || cells.isEmpty()) {
      return inFile != null ? inFile : DataType.STRING;
    } else if (cells.allMatch(TRUTH)) {
      return DataType.BOOLEAN;
    }
    Optional<DataType> numeric = numbers.type();
    if (numeric.isEmpty() && (isMetric || mayBeMetric(cells, flags))) {
      Optional<InvalidInputException> strays = numbers.strayCells();
      if (strays.isPresent()) {
        throw times.spoiltTimes(false).orElse(strays.get());
      }
    }
    return numeric.orElse(DataType.STRING);
  }

  /** Whether the cells name things, so that they must be kept as they are written. */
  static boolean isCode(SampledCells cells) {
    DataType inFile = cells.typeInFile();
    return !cells.isList()
        && (inFile == null || inFile == DataType.LONG)
        && (cells.wording().isCode() || cells.anyMatch(CODE) || cells.allMatch(MARKED));
  }

  private static boolean mayBeMetric(SampledCells cells, ColumnOptions flags) {
    return !flags.dimensions.contains(cells.name())
        && !flags.folderKeys.contains(cells.name())
        && !cells.wording().isLabel()
        && !cells.wording().endsAsCode()
        && !isCode(cells);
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
  void refuseAmountsAsText(ColumnOptions flags) {
    if (field.dataType() == DataType.STRING
        && !cells.isList()
        && !flags.types.containsKey(cells.name())
        && mayBeMetric(cells, flags)) {
      numbers.refuseAmountsAsText();
    }
  }
}
