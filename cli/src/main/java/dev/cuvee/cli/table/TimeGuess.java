package dev.cuvee.cli.table;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.TimeColumn;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.FieldLoader;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.text.TimeCheck;
import dev.cuvee.format.time.TimeFormat;
import dev.cuvee.format.time.TimeRange;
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

  private final SampledCells cells;
  private final TextOptions options;

  TimeGuess(SampledCells cells, TextOptions options) {
    this.cells = cells;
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
        YearLastDates.patternsLike(cells.first()).stream()
            .filter(pattern -> pattern.contains("yyyy") && cells.fit(timestamp(), spelt(pattern)))
            .toList();
    return fitting.size() == 1 ? Optional.of(fitting.get(0)) : Optional.empty();
  }

  private static TextOptions spelt(String timePattern) {
    return TextOptions.parse(new Settings("reader setting", Map.of("timePattern", timePattern)));
  }

  private boolean hasYearLastDates() {
    return !cells.isEmpty()
        && !cells.isList()
        && cells.allMatch(YearLastDates.SHAPE)
        && !cells.wording().endsAsCode();
  }

  /** The date-time field, if there is one. Numbers count only if asked for or named as times. */
  Optional<FieldSpec> field(boolean isAskedFor) {
    if (cells.isEmpty() || cells.isList() || cells.typeInFile() == DataType.BYTES) {
      return Optional.empty();
    }
    if (cells.allMatch(PLAIN_NUMBER)) {
      boolean isNamed = cells.wording().isTime() && !cells.wording().endsAsCode();
      return isAskedFor || isNamed ? numbered(isAskedFor) : Optional.empty();
    }
    if (!cells.anyMatch(COUNT) && cells.fit(timestamp(), options)) {
      return Optional.of(timestamp());
    }
    if (hasYearLastDates()) {
      List<String> patterns = YearLastDates.patternsLike(cells.first());
      throw cells.refusalUnlessText(
          "has dates such as %s, %s; give their spelling, as in --time-pattern \"%s\" or \"%s\""
              .formatted(
                  Excerpts.of(cells.first()),
                  options.timePattern() == null
                      ? "whose day and month could be mixed up"
                      : "which do not all fit the time pattern",
                  patterns.get(0),
                  patterns.get(1)));
    }
    return Optional.empty();
  }

  private Optional<FieldSpec> numbered(boolean isAskedFor) {
    if (fitsDeclaredPattern()) {
      return Optional.of(timestamp());
    }
    Optional<FieldSpec> date = digitsOfDate();
    Optional<FieldSpec> count = epochCount(isAskedFor);
    if (date.isPresent() && count.isPresent()) {
      throw cells.refusal(
          "has times such as %s, which may be dates or counts since 1970; settle it with --time-pattern %s or --epoch '%s=%s'"
              .formatted(
                  cells.first(),
                  digitPattern(),
                  cells.name(),
                  unitOf(cells.first()).orElseThrow()));
    }
    if (date.isEmpty() && count.isEmpty()) {
      refuseMixedUnits();
    }
    return date.or(() -> count);
  }

  /** A STRING field in the pattern takes only the pattern, where a TIMESTAMP takes any count. */
  private boolean fitsDeclaredPattern() {
    TimeFormat pattern = options.timePattern();
    return pattern != null
        && cells.fit(FieldSpec.dateTime(cells.fieldName(), DataType.STRING, pattern), options);
  }

  private Optional<FieldSpec> digitsOfDate() {
    int length = cells.first().length();
    if (!cells.allMatch(DIGITS_OF_DATE)
        || cells.distinct().stream().anyMatch(cell -> cell.length() != length)) {
      return Optional.empty();
    }
    boolean isDay = length == "yyyyMMdd".length();
    String format = (isDay ? "1:DAYS" : "1:SECONDS") + ":SIMPLE_DATE_FORMAT:" + digitPattern();
    return Optional.of(field(isDay ? DataType.INT : DataType.LONG, format))
        .filter(field -> cells.fit(field, options));
  }

  private String digitPattern() {
    return "yyyyMMddHHmmss".substring(0, cells.first().length());
  }

  /** At most one unit puts a count in the usual years. */
  private Optional<FieldSpec> epochCount(boolean isAskedFor) {
    Stream<FieldSpec> fields = Stream.empty();
    if (cells.allMatch(EPOCH_COUNT)) {
      fields = EPOCH_UNITS.stream().map(this::counting);
    } else if (cells.allMatch(EPOCH_DAY) && (isAskedFor || cells.wording().isEpoch())) {
      fields = Stream.of(field(DataType.INT, "1:DAYS:EPOCH"));
    }
    return fields.filter(this::hasUsualTimes).findFirst();
  }

  private void refuseMixedUnits() {
    if (!cells.allMatch(EPOCH_COUNT)) {
      return;
    }
    List<TimeUnit> units =
        cells.distinct().stream().flatMap(cell -> unitOf(cell).stream()).distinct().toList();
    if (units.size() > 1) {
      throw cells.refusal(
          "seems to count both %s and %s since 1970; write its times in one unit, or if they are, name it as in --epoch '%s=%s'"
              .formatted(units.get(0), units.get(1), cells.name(), units.get(0)));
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
    FieldSpec field = counting(unit);
    Optional<String> fault =
        SampledCells.fault(field, options, TimeCheck.ANY_YEAR, cells.distinct());
    if (fault.isPresent()) {
      throw cells.refusal("does not count " + unit + ": " + fault.get());
    }
    return field;
  }

  private FieldSpec counting(TimeUnit unit) {
    return field(cells.allMatch(WHOLE) ? DataType.LONG : DataType.DOUBLE, "1:" + unit + ":EPOCH");
  }

  private FieldSpec timestamp() {
    return field(DataType.TIMESTAMP, "TIMESTAMP");
  }

  private FieldSpec field(DataType type, String format) {
    return FieldSpec.dateTime(cells.fieldName(), type, TimeFormat.parse(format));
  }

  /** Why the column gave no date-time field, if it seems meant to. */
  Optional<InvalidInputException> spoiltTimes(boolean isAskedFor) {
    return StrayCells.amongTimes(
            cells.counted(), isAskedFor || cells.wording().isTime(), this::isDate)
        .map(cells::refusal);
  }

  /** Why the column that was named as the time gave no date-time field. */
  InvalidInputException noTimes() {
    String cause =
        options.timePattern() == null || cells.isEmpty()
            ? "holds no times; give their spelling with --time-pattern, or their unit with --epoch"
            : "has values such as %s, which do not all fit --time-pattern; correct the pattern"
                .formatted(Excerpts.of(cells.first()));
    return spoiltTimes(true).orElseGet(() -> cells.refusal(cause));
  }

  private boolean isDate(String cell) {
    return YearLastDates.SHAPE.matcher(cell).matches()
        || (!COUNT.matcher(cell).matches() && passes(timestamp(), TimeCheck.NONE, List.of(cell)));
  }

  /** Whether a table would take these times without being told to. */
  boolean hasUsualTimes(FieldSpec field) {
    return passes(field, TimeCheck.WHOLE_FILE, cells.distinct());
  }

  private boolean passes(FieldSpec field, TimeCheck check, Collection<String> someCells) {
    return SampledCells.fault(field, options, check, someCells).isEmpty();
  }

  /** The days from the earliest time of the first rows to their latest. */
  long days(FieldSpec field) {
    ColumnVector times = new ColumnVector(Column.of(field));
    FieldLoader loader = new FieldLoader(field, times, options, TimeCheck.NONE);
    cells.ofFirstRows().forEach(cell -> loader.add(cell.toCharArray(), 0, cell.length()));
    if (times.rowCount() == 0) {
      return 0;
    }
    TimeColumn column = new TimeColumn(field.name(), Objects.requireNonNull(field.format()));
    TimeRange range = TimeRange.of(column.millis(times), times.rowCount());
    return Duration.ofMillis(range.endMs() - range.startMs()).toDays();
  }
}
