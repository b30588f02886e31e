package dev.cuvee.cli.table;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.ingest.rows.SampledColumn;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.TimeColumn;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.FieldLoader;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.text.TimeCheck;
import dev.cuvee.format.time.TimeFormat;
import dev.cuvee.format.time.TimeRange;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The field that suits one column's name and sampled cells. A type fits only if the parser that
 * will load the file reads every cell as it. In doubt, a column is text, which loses nothing.
 */
final class ColumnGuess {
  /** A leading zero or plus, or more digits than a quantity has. */
  private static final Pattern CODE = Pattern.compile("0\\d+|\\+\\d{7,}|\\d{19,}|\\d+[eE]\\d+");

  private static final Pattern WHOLE = Pattern.compile("[+-]?[\\d ',.]+");
  private static final Pattern PLAIN_NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");

  /** What a TIMESTAMP field would read as milliseconds. */
  private static final Pattern COUNT = Pattern.compile("-?[\\deE+]*+\\.?[\\deE+]*");

  private static final List<String> EPOCH_UNITS =
      List.of("SECONDS", "MILLISECONDS", "MICROSECONDS", "NANOSECONDS");

  private final String name;
  private final ColumnName wording;
  private final Multiset<String> allCells;
  private final List<String> cells;
  private final @Nullable DataType typeInFile;
  private final boolean isList;
  private final boolean hasLeadingZeros;
  private final TextOptions options;

  ColumnGuess(SampledColumn column, TextOptions options) {
    this.name = column.name();
    this.wording = new ColumnName(name);
    this.allCells =
        column.values().stream()
            .map(cell -> isFloating(column) ? withoutExponent(cell) : cell.strip())
            .filter(c -> !c.isEmpty() && !c.equals(options.nullText()))
            .collect(ImmutableMultiset.toImmutableMultiset());
    this.cells = List.copyOf(allCells.elementSet());
    this.typeInFile = column.type();
    this.isList = column.multiValue();
    this.hasLeadingZeros = column.hasLeadingZeros();
    this.options = options;
  }

  private static boolean isFloating(SampledColumn column) {
    return column.type() != null && column.type().isFloating();
  }

  private static String withoutExponent(String number) {
    return number.contains("E") ? new BigDecimal(number).toPlainString() : number;
  }

  ColumnName wording() {
    return wording;
  }

  int distinctValues() {
    return cells.size();
  }

  /**
   * The pattern of year-last dates, if the cells allow only one order of day and month. A year of
   * two digits settles nothing, since it could as well stand first.
   */
  Optional<String> evidentTimePattern() {
    if (!hasYearLastDates()) {
      return Optional.empty();
    }
    FieldSpec timestamp = timestampField();
    List<String> fitting =
        YearLastDates.patternsLike(cells.get(0)).stream()
            .filter(pattern -> pattern.contains("yyyy") && fits(timestamp, spelt(pattern)))
            .toList();
    return fitting.size() == 1 ? Optional.of(fitting.get(0)) : Optional.empty();
  }

  private static TextOptions spelt(String timePattern) {
    return TextOptions.parse(new Settings("reader setting", Map.of("timePattern", timePattern)));
  }

  private boolean hasYearLastDates() {
    return !cells.isEmpty() && !isList && all(YearLastDates.SHAPE) && !wording.endsAsCode();
  }

  private FieldSpec timestampField() {
    return FieldSpec.dateTime(name, DataType.TIMESTAMP, TimeFormat.TIMESTAMP);
  }

  FieldSpec field(ColumnOptions flags) {
    DataType declared = flags.types.get(name);
    boolean isMetric = flags.metrics.contains(name);
    boolean isDimension = flags.dimensions.contains(name);
    boolean isTime = name.equals(flags.time);
    if (isList && !isTime && !isMetric) {
      return FieldSpec.multiValue(name, declared != null ? declared : type());
    }
    if (isTime || (declared == null ? !isMetric && !isDimension : declared == DataType.TIMESTAMP)) {
      Optional<FieldSpec> time = time(isTime || declared != null);
      if (time.isPresent()) {
        return time.get();
      }
      if (isTime) {
        throw spoiltTimes(true)
            .orElseGet(() -> refusal("holds no times; give their spelling with --time-pattern"));
      }
    }
    DataType type = declared != null ? declared : isCode() && !isMetric ? DataType.STRING : type();
    if (declared != null && !fits(FieldSpec.dimension(name, type), options)) {
      throw refusal("has values that are not " + type);
    }
    boolean mayBeMetric = !isDimension && !wording.isLabel() && !isCode() && !wording.endsAsCode();
    if (type == DataType.STRING
        && declared == null
        && typeInFile == null
        && (isMetric || mayBeMetric)) {
      Optional<String> cause = StrayCells.amongNumbers(allCells, cell -> areNumbers(List.of(cell)));
      if (cause.isPresent()) {
        throw refusal(
            "%s, or keep the column as text with --type '%s=STRING'".formatted(cause.get(), name));
      }
    }
    return isMetric || (type.isNumeric() && mayBeMetric)
        ? FieldSpec.metric(name, type)
        : FieldSpec.dimension(name, type);
  }

  /** Why the column gave no date-time field, if it seems meant to. */
  Optional<InvalidInputException> spoiltTimes(boolean isAskedFor) {
    return StrayCells.amongTimes(allCells, isAskedFor || wording.isTime(), this::isDate)
        .map(this::refusal);
  }

  private boolean isDate(String cell) {
    return YearLastDates.SHAPE.matcher(cell).matches()
        || (!COUNT.matcher(cell).matches()
            && load(timestampField(), options, TimeCheck.NONE, List.of(cell)).isPresent());
  }

  private Optional<FieldSpec> time(boolean isAskedFor) {
    if (cells.isEmpty() || isList || typeInFile == DataType.BYTES) {
      return Optional.empty();
    }
    FieldSpec timestamp = timestampField();
    if (all(PLAIN_NUMBER)) {
      return isAskedFor || (wording.isTime() && !wording.endsAsCode())
          ? numberedTimes(timestamp, isAskedFor).filter(this::hasUsualTimes).findFirst()
          : Optional.empty();
    }
    if (cells.stream().noneMatch(COUNT.asMatchPredicate()) && fits(timestamp, options)) {
      return Optional.of(timestamp);
    }
    if (hasYearLastDates()) {
      List<String> patterns = YearLastDates.patternsLike(cells.get(0));
      throw refusal(
          "has dates such as %s, %s; give their spelling, as in --time-pattern \"%s\" or \"%s\", or keep them as text with --type '%s=STRING'"
              .formatted(
                  Excerpts.of(cells.get(0)),
                  options.timePattern() == null
                      ? "whose day and month could be mixed up"
                      : "which do not all fit the time pattern",
                  patterns.get(0),
                  patterns.get(1),
                  name));
    }
    return Optional.empty();
  }

  /** The ways in which a number may be a time. At most one puts it in the usual years. */
  private Stream<FieldSpec> numberedTimes(FieldSpec timestamp, boolean isAskedFor) {
    List<FieldSpec> fields = new ArrayList<>();
    if (options.timePattern() != null) {
      fields.add(timestamp);
    }
    if (all(Pattern.compile("(19|20)\\d{6}"))) {
      fields.add(timeField(DataType.INT, "1:DAYS:SIMPLE_DATE_FORMAT:yyyyMMdd"));
    } else if (all(Pattern.compile("\\d{9,}(\\.\\d+)?"))) {
      DataType type = all(Pattern.compile("\\d+")) ? DataType.LONG : DataType.DOUBLE;
      EPOCH_UNITS.forEach(unit -> fields.add(timeField(type, "1:" + unit + ":EPOCH")));
    } else if (all(Pattern.compile("[12]\\d{4}")) && (isAskedFor || wording.isEpoch())) {
      fields.add(timeField(DataType.INT, "1:DAYS:EPOCH"));
    }
    return fields.stream();
  }

  private FieldSpec timeField(DataType type, String format) {
    return FieldSpec.dateTime(name, type, TimeFormat.parse(format));
  }

  private DataType type() {
    if (typeInFile != null) {
      return typeInFile;
    }
    if (cells.isEmpty()) {
      return DataType.STRING;
    }
    if (all(Pattern.compile("(?i)true|false"))) {
      return DataType.BOOLEAN;
    }
    if (all(WHOLE) && !hasDecimalMark() && fits(DataType.LONG, options)) {
      return DataType.LONG;
    }
    if (fits(DataType.DOUBLE, options)) {
      return DataType.DOUBLE;
    }
    if (options.decimalMark() == null && areNumbers(cells)) {
      throw refusal(
          "has numbers whose points or commas may mark thousands or decimals; settle it with --decimal-separator, or keep them as text with --type '%s=STRING'"
              .formatted(name));
    }
    return DataType.STRING;
  }

  /** A column of 7.0 and 8.0 will have a 7.5 one day. */
  private boolean hasDecimalMark() {
    Character mark = options.decimalMark();
    return cells.stream()
        .anyMatch(c -> mark == null ? c.contains(".") || c.contains(",") : c.indexOf(mark) >= 0);
  }

  private boolean isCode() {
    if (typeInFile != null && typeInFile != DataType.LONG) {
      return false;
    }
    return hasLeadingZeros || wording.isCode() || cells.stream().anyMatch(CODE.asMatchPredicate());
  }

  private boolean all(Pattern pattern) {
    return cells.stream().allMatch(pattern.asMatchPredicate());
  }

  /** Whether a table would take these times without being told to. */
  boolean hasUsualTimes(FieldSpec field) {
    return load(field, options, TimeCheck.WHOLE_FILE).isPresent();
  }

  /** The days from the first time to the last. */
  long days(FieldSpec field) {
    long[] millis =
        new TimeColumn(name, Objects.requireNonNull(field.format()))
            .millis(load(field, options, TimeCheck.NONE).orElseThrow());
    TimeRange times = TimeRange.of(millis, cells.size());
    return Duration.ofMillis(times.endMs() - times.startMs()).toDays();
  }

  private boolean fits(DataType type, TextOptions spelling) {
    return fits(FieldSpec.dimension(name, type), spelling);
  }

  private boolean fits(FieldSpec field, TextOptions spelling) {
    return load(field, spelling, TimeCheck.NONE).isPresent();
  }

  /** With either decimal mark. */
  private boolean areNumbers(List<String> someCells) {
    FieldSpec field = FieldSpec.metric(name, DataType.DOUBLE);
    return Stream.of('.', ',')
        .map(mark -> new TextOptions(null, mark, null, null))
        .anyMatch(spelling -> load(field, spelling, TimeCheck.NONE, someCells).isPresent());
  }

  private Optional<ColumnVector> load(FieldSpec field, TextOptions spelling, TimeCheck check) {
    return load(field, spelling, check, cells);
  }

  private static Optional<ColumnVector> load(
      FieldSpec field, TextOptions spelling, TimeCheck check, List<String> cells) {
    ColumnVector vector = new ColumnVector(Column.of(field));
    FieldLoader loader = new FieldLoader(field, vector, spelling, check);
    try {
      cells.forEach(cell -> loader.add(cell.toCharArray(), 0, cell.length()));
      return Optional.of(vector);
    } catch (BadValueException e) {
      return Optional.empty();
    }
  }

  private InvalidInputException refusal(String cause) {
    return new InvalidInputException("column '" + name + "' " + cause);
  }
}
