package dev.cuvee.ingest.guess;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.text.TimeCheck;
import dev.cuvee.format.time.TimeFormat;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.ingest.rows.FieldLoader;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Whether a column holds times, and in which format. */
final class TimeGuess {
  private static final Pattern PLAIN_NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
  private static final Pattern WHOLE = Pattern.compile("-?\\d+");
  private static final Pattern EPOCH_COUNT = Pattern.compile("\\d{9,}(\\.\\d+)?");
  private static final Pattern EPOCH_DAY = Pattern.compile("[12]\\d{4}");

  /** yyyyMMdd, with or without hours, minutes and seconds. */
  private static final Pattern DIGITS_OF_DATE = Pattern.compile("(19|20)\\d{6}(\\d\\d){0,3}");

  /** What a TIMESTAMP field would read as milliseconds. */
  private static final Pattern COUNT = Pattern.compile("-?[\\deE+]*+\\.?[\\deE+]*");

  private static final List<TimeUnit> EPOCH_UNITS =
      List.of(TimeUnit.SECONDS, TimeUnit.MILLISECONDS, TimeUnit.MICROSECONDS, TimeUnit.NANOSECONDS);

  private final SampledColumn column;
  private final TextOptions options;

  TimeGuess(SampledColumn column, TextOptions options) {
    this.column = column;
    this.options = options;
  }

  /**
   * The pattern of year-last dates, if the cells allow only one order of day and month. A year of
   * two digits settles nothing, since it could as well stand first.
   */
  Optional<String> evidentPattern() {
    if (!hasYearLastDates()) {
      return Optional.empty();
    }
    List<String> fitting =
        YearLastDates.patternsLike(column.first()).stream()
            .filter(
                pattern ->
                    pattern.contains("yyyy") && column.fit(timestamp(), optionsWith(pattern)))
            .toList();
    return fitting.size() == 1 ? Optional.of(fitting.get(0)) : Optional.empty();
  }

  private static TextOptions optionsWith(String timePattern) {
    return TableProposal.textOptions(Map.of("timePattern", timePattern));
  }

  private boolean hasYearLastDates() {
    return !column.isEmpty()
        && !column.isList()
        && column.allMatch(YearLastDates.SHAPE)
        && !column.wording().endsAsCode();
  }

  /**
   * The date-time field, if there is one. Numbers count as times only if the user or the column's
   * name says so.
   */
  Optional<FieldSpec> field(boolean isChosenAsTime) {
    if (column.isEmpty() || column.isList() || column.typeInFile() == DataType.BYTES) {
      return Optional.empty();
    }
    if (column.allMatch(PLAIN_NUMBER)) {
      boolean isNamed = column.wording().isTime() && !column.wording().endsAsCode();
      return isChosenAsTime || isNamed ? fieldOfNumbers(isChosenAsTime) : Optional.empty();
    }
    if (!column.anyMatch(COUNT) && column.fit(timestamp(), options)) {
      return Optional.of(timestamp());
    }
    if (hasYearLastDates()) {
      List<String> patterns = YearLastDates.patternsLike(column.first());
      throw column.refusalUnlessText(
          "has dates such as %s, %s; give their spelling, as in --time-pattern \"%s\" or \"%s\""
              .formatted(
                  Excerpts.of(column.first()),
                  options.timePattern() == null
                      ? "whose day and month could be mixed up"
                      : "which do not all fit the time pattern",
                  patterns.get(0),
                  patterns.get(1)));
    }
    return Optional.empty();
  }

  private Optional<FieldSpec> fieldOfNumbers(boolean isChosenAsTime) {
    if (fitsDeclaredPattern()) {
      return Optional.of(timestamp());
    }
    Optional<FieldSpec> date = digitsOfDate();
    Optional<FieldSpec> count = epochCount(isChosenAsTime);
    if (date.isPresent() && count.isPresent()) {
      throw column.refusal(
          "has times such as %s, which may be dates or counts since 1970; settle it with --time-pattern %s or --epoch '%s=%s'"
              .formatted(
                  column.first(),
                  digitPattern(),
                  column.name(),
                  unitOf(column.first()).orElseThrow()));
    }
    if (date.isEmpty() && count.isEmpty()) {
      refuseMixedUnits();
    }
    return date.or(() -> count);
  }

  /** Tests with a STRING field, which accepts only the pattern. A TIMESTAMP accepts any number. */
  private boolean fitsDeclaredPattern() {
    TimeFormat pattern = options.timePattern();
    return pattern != null
        && column.fit(FieldSpec.dateTime(column.fieldName(), DataType.STRING, pattern), options);
  }

  private Optional<FieldSpec> digitsOfDate() {
    int length = column.first().length();
    if (!column.allMatch(DIGITS_OF_DATE)
        || column.distinct().stream().anyMatch(cell -> cell.length() != length)) {
      return Optional.empty();
    }
    boolean isDay = length == "yyyyMMdd".length();
    String format = (isDay ? "1:DAYS" : "1:SECONDS") + ":SIMPLE_DATE_FORMAT:" + digitPattern();
    return Optional.of(field(isDay ? DataType.INT : DataType.LONG, format))
        .filter(field -> column.fit(field, options));
  }

  private String digitPattern() {
    return "yyyyMMddHHmmss".substring(0, column.first().length());
  }

  /** At most one unit puts a count in the usual years. */
  private Optional<FieldSpec> epochCount(boolean isChosenAsTime) {
    Stream<FieldSpec> fields = Stream.empty();
    if (column.allMatch(EPOCH_COUNT)) {
      fields = EPOCH_UNITS.stream().map(this::epochField);
    } else if (column.allMatch(EPOCH_DAY) && (isChosenAsTime || column.wording().isEpoch())) {
      fields = Stream.of(field(DataType.INT, "1:DAYS:EPOCH"));
    }
    return fields.filter(this::hasUsualTimes).findFirst();
  }

  private void refuseMixedUnits() {
    if (!column.allMatch(EPOCH_COUNT)) {
      return;
    }
    List<TimeUnit> units =
        column.distinct().stream().flatMap(cell -> unitOf(cell).stream()).distinct().toList();
    if (units.size() > 1) {
      throw column.refusal(
          "seems to count both %s and %s since 1970; write its times in one unit, or if they are, name it as in --epoch '%s=%s'"
              .formatted(units.get(0), units.get(1), column.name(), units.get(0)));
    }
  }

  private Optional<TimeUnit> unitOf(String count) {
    double value = Double.parseDouble(count);
    return EPOCH_UNITS.stream()
        .filter(unit -> TimeCheck.WHOLE_FILE.allows((long) (value * unit.toNanos(1) / 1e6)))
        .findFirst();
  }

  /** The field for counts of a unit that the user has named. */
  FieldSpec declaredEpoch(TimeUnit unit) {
    FieldSpec field = epochField(unit);
    Optional<String> fault =
        SampledColumn.fault(field, options, TimeCheck.ANY_YEAR, column.distinct());
    if (fault.isPresent()) {
      throw column.refusal("does not count " + unit + ": " + fault.get());
    }
    return field;
  }

  private FieldSpec epochField(TimeUnit unit) {
    return field(column.allMatch(WHOLE) ? DataType.LONG : DataType.DOUBLE, "1:" + unit + ":EPOCH");
  }

  private FieldSpec timestamp() {
    return field(DataType.TIMESTAMP, "TIMESTAMP");
  }

  private FieldSpec field(DataType type, String format) {
    return FieldSpec.dateTime(column.fieldName(), type, TimeFormat.parse(format));
  }

  /** The refusal of a column that holds times but for a few cells. */
  Optional<InvalidInputException> strayCells(boolean isChosenAsTime) {
    return StrayCells.amongTimes(
            column.cells(), isChosenAsTime || column.wording().isTime(), this::isDate)
        .map(column::refusal);
  }

  /** Why the column that was named as the time gave no date-time field. */
  InvalidInputException noTimes() {
    String cause =
        options.timePattern() == null || column.isEmpty()
            ? "holds no times; give their spelling with --time-pattern, or their unit with --epoch"
            : "has values such as %s, which do not all fit --time-pattern; correct the pattern"
                .formatted(Excerpts.of(column.first()));
    return strayCells(true).orElseGet(() -> column.refusal(cause));
  }

  private boolean isDate(String cell) {
    return YearLastDates.SHAPE.matcher(cell).matches()
        || (!COUNT.matcher(cell).matches() && passes(timestamp(), TimeCheck.NONE, List.of(cell)));
  }

  /** Whether the times are in the years that a table accepts by default, 1971 to 2071. */
  boolean hasUsualTimes(FieldSpec field) {
    return passes(field, TimeCheck.WHOLE_FILE, column.distinct());
  }

  private boolean passes(FieldSpec field, TimeCheck check, Collection<String> cells) {
    return SampledColumn.fault(field, options, check, cells).isEmpty();
  }

  /** The days from the earliest time of the first rows to their latest. */
  long days(FieldSpec field) {
    ColumnVector times = new ColumnVector(Column.of(field));
    FieldLoader loader = new FieldLoader(field, times, options, TimeCheck.NONE);
    column.firstCells().forEach(cell -> loader.add(cell.toCharArray(), 0, cell.length()));
    if (times.rowCount() == 0) {
      return 0;
    }
    TimeColumn column = new TimeColumn(field.name(), Objects.requireNonNull(field.format()));
    TimeRange range = TimeRange.of(column.millis(times), times.rowCount());
    return Duration.ofMillis(range.endMs() - range.startMs()).toDays();
  }
}
