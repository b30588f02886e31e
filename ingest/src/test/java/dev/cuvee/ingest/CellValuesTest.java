package dev.cuvee.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.TimeRange;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Single cells: what each type reads, and what it refuses. */
class CellValuesTest {
  @TempDir Path folder;

  private Loader dimension(String type, String more) {
    String field = "{'name':'v','dataType':'%s'%s}".formatted(type, more == null ? "" : "," + more);
    return new Loader(folder, "'dimensionFieldSpecs':[" + field + "]", "");
  }

  private Loader time(String type, String format) {
    return new Loader(
        folder,
        "'dateTimeFieldSpecs':[{'name':'ts','dataType':'%s','format':'%s','granularity':'DAYS'}]"
            .formatted(type, format),
        "");
  }

  private static String file(String column, String... cells) {
    return Arrays.stream(cells)
        .map(cell -> "x,\"" + (cell == null ? "" : cell.replace("\"", "\"\"")) + "\"\n")
        .collect(Collectors.joining("", "other," + column + "\n", ""));
  }

  @ParameterizedTest(name = "{0} {1} {2}")
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          INT         #                           # -2147483648                   # -2147483648
          INT         #                           # +7.0                          # 7
          INT         #                           #                               # NULL
          INT         # 'defaultNullValue':-1     #                               # -1
          LONG        #                           # -9223372036854775808          # -9223372036854775808
          LONG        #                           # 1.5E+03                       # 1500
          LONG        #                           # 1,234,567                     # 1234567
          LONG        #                           # −1 234                        # -1234
          LONG        #                           # £1,234,567                    # 1234567
          DOUBLE      #                           # -$12.50                       # -12.5
          DOUBLE      #                           # -12,50 €                      # -12.5
          FLOAT       #                           # 0.1                           # 0.1
          DOUBLE      #                           # 0.30000000000000004           # 0.30000000000000004
          DOUBLE      #                           # 1.234                         # 1.234
          DOUBLE      #                           # 12,5                          # 12.5
          DOUBLE      #                           # 1.234,5                       # 1234.5
          DOUBLE      #                           # 1,234.5                       # 1234.5
          DOUBLE      #                           # -0.0                          # 0.0
          DOUBLE      #                           # NaN                           # NULL
          DOUBLE      # 'defaultNullValue':2.5    # NaN                           # 2.5
          DOUBLE      #                           # -Infinity                     # -inf
          BIG_DECIMAL #                           # 12345678901234567890.5        # 12345678901234567890.500000000000000000
          BIG_DECIMAL # 'scale':2                 # -1.500                        # -1.50
          BOOLEAN     #                           # TRUE                          # true
          BOOLEAN     #                           # no                            # false
          TIMESTAMP   #                           # 2024-03-01 12:00:05.25        # 2024-03-01 12:00:05.25
          TIMESTAMP   #                           # 1709294400000                 # 2024-03-01 12:00:00
          TIMESTAMP   #                           # 2024-03-01T12:00+05:30        # 2024-03-01 06:30:00
          TIMESTAMP   #                           # 2024-03-01T12:00:00.123456Z   # 2024-03-01 12:00:00.123456
          TIMESTAMP   #                           # 2024-03-01 12:00:00 -0500     # 2024-03-01 17:00:00
          TIMESTAMP   #                           # 2024/3/1 9:05                 # 2024-03-01 09:05:00
          TIMESTAMP   #                           # 1709294400000.25              # 2024-03-01 12:00:00.00025
          TIMESTAMP   #                           # 1969-12-31 23:59:59.999999000 # 1969-12-31 23:59:59.999999
          DATE        #                           # 1 March 2024                  # 2024-03-01
          DATE        # 'singleValueField':false  # 1969-12-31;2024/3/1           # [1969-12-31, 2024-03-01]
          TIMESTAMP   #                           # 1969-12-31                    # 1969-12-31 00:00:00
          TIMESTAMP   #                           # Mar 1, 2024 12:30 AM          # 2024-03-01 00:30:00
          TIMESTAMP   #                           # 01-Sept-2024 1:00 pm UTC      # 2024-09-01 13:00:00
          STRING      #                           # a;b                           # a;b
          STRING      #                           # null                          # null
          STRING      #                           # ` 007 `                       # ` 007 `
          STRING      # 'defaultNullValue':''     #                               # ``
          STRING      # 'maxLength':2             # a🍇c                          # a🍇
          JSON        #                           # {"a": "1;2"}                  # {"a": "1;2"}
          BYTES       #                           # 4142fF                        # AB\\xFF
          BYTES       # 'maxLength':1,'maxLengthExceedStrategy':'TRIM_LENGTH' # 4142 # A
          STRING      # 'maxLength':1,'maxLengthExceedStrategy':'SUBSTITUTE_DEFAULT_VALUE' # ab # NULL
          STRING      # 'singleValueField':false  # b; a;;b                       # [b, a, b]
          STRING      # 'singleValueField':false  # ;                             # NULL
          INT         # 'singleValueField':false,'defaultNullValue':9 #           # [9]
          DOUBLE      # 'singleValueField':false  # 1.5;NaN;2                     # [1.5, 2.0]
          """)
  void readsAValue(String type, String more, String cell, String expected) throws IOException {
    assertThat(dimension(type, more).rows(file("v", cell))).containsExactly(expected);
  }

  @ParameterizedTest(name = "{0} {2}")
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          INT         #                 # 2147483648           # does not fit an INT
          INT         #                 # 1.5                  # not a whole number
          INT         #                 # 1.000                # decimalSeparator
          INT         #                 # -                    # not a number
          INT         # 'notNull':true  #                      # notNull
          LONG        #                 # 9223372036854775808  # does not fit in 64 bits
          LONG        #                 # 1;2                  # not a number
          LONG        #                 # n/a                  # nullStringValue
          FLOAT       #                 # 1e39                 # too large for a FLOAT
          DOUBLE      #                 # 1,234                # decimalSeparator
          DOUBLE      #                 # $                    # not a number
          DOUBLE      #                 # $1€                  # not a number
          DOUBLE      #                 # 12%                  # not a number
          DOUBLE      #                 # 1d                   # not a number
          DOUBLE      #                 # 2024-03              # not a number
          BIG_DECIMAL # 'scale':2       # 0.001                # scale
          BIG_DECIMAL #                 # 1e20                 # scale
          BOOLEAN     #                 # 2                    # neither true nor false
          TIMESTAMP   #                 # 03/04/2024           # timePattern
          TIMESTAMP   #                 # 1.3.2024 12:00       # timePattern
          TIMESTAMP   #                 # 1/17/2024            # timePattern
          TIMESTAMP   #                 # 45352.5              # a spreadsheet's day number
          TIMESTAMP   #                 # 1709251200           # looks like seconds
          TIMESTAMP   #                 # 2023-02-29           # not a real date
          TIMESTAMP   #                 # 2024-03-01 12:00 CET # not a time
          TIMESTAMP   #                 # 2024-03-01 12:00:00.0000001 # truncateTimes
          DATE        #                 # 2024-03-01 12:00     # has a time of day
          DATE        #                 # 20240301             # outside the years 1 to 9999
          JSON        #                 # {"a":                # not JSON
          JSON        #                 # 1 2                  # not one JSON value
          BYTES       #                 # abc                  # hex digits
          STRING      # 'maxLength':1,'maxLengthExceedStrategy':'ERROR' # ab # maxLength of 1
          """)
  void refusesAValue(String type, String more, String cell, String message) {
    assertThatThrownBy(() -> dimension(type, more).build(file("v", cell)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith("in.csv, line 2, column 'v': ")
        .hasMessageContaining(message);
  }

  @ParameterizedTest(name = "{1} {2}")
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          INT       # 1:DAYS:EPOCH                       # 19783               # 19783       # 2024-03-01T00:00:00Z
          INT       # 1:DAYS:EPOCH                       # 2024-03-01          # 19783       # 2024-03-01T00:00:00Z
          LONG      # 15:MINUTES:EPOCH                   # 1899169.9           # 1899169     # 2024-03-01T00:15:00Z
          LONG      # EPOCH|NANOSECONDS                  # 1709251200001000002 # 1709251200001000002 # 2024-03-01T00:00:00.001Z
          LONG      # EPOCH|NANOSECONDS                  # 2024-03-01 00:00:00.001000002 # 1709251200001000002 # 2024-03-01T00:00:00.001Z
          DOUBLE    # EPOCH|SECONDS                      # 1709251200.5        # 1709251200.5 # 2024-03-01T00:00:00Z
          STRING    # EPOCH|HOURS                        # 474793              # 474793      # 2024-03-01T01:00:00Z
          TIMESTAMP # 1:DAYS:EPOCH                       # 1709251200000       # 2024-03-01 00:00:00 # 2024-03-01T00:00:00Z
          INT       # 1:DAYS:SIMPLE_DATE_FORMAT:yyyyMMdd # 20240301            # 20240301    # 2024-03-01T00:00:00Z
          STRING    # SIMPLE_DATE_FORMAT                 # 2024-03-01T01:00+01 # 2024-03-01T01:00+01 # 2024-03-01T00:00:00Z
          STRING    # SIMPLE_DATE_FORMAT|yyyy-MM-dd HH:mm|Asia/Tokyo # 2024-03-01 09:00 # 2024-03-01 09:00 # 2024-03-01T00:00:00Z
          STRING    # SIMPLE_DATE_FORMAT|yyyy-MM-dd HH:mm|Asia/Tokyo # 2024/3/1 9:00 # 2024-03-01 09:00 # 2024-03-01T00:00:00Z
          """)
  void readsATime(String type, String format, String cell, String stored, Instant instant)
      throws IOException {
    BuiltSegment segment = time(type, format).build(file("ts", cell));
    assertThat(Loader.rows(segment)).containsExactly(stored);
    assertThat(segment.summary().time())
        .isEqualTo(new TimeRange(instant.toEpochMilli(), instant.toEpochMilli()));
  }

  @Test
  void aSettingSettlesAnAmbiguousValue() throws IOException {
    assertThat(
            time("TIMESTAMP", "TIMESTAMP")
                .with("timePattern", "dd/MM/yyyy HH:mm tz(Europe/Paris)")
                .rows(file("ts", "03/04/2024 12:00")))
        .containsExactly("2024-04-03 10:00:00");
    assertThat(
            time("TIMESTAMP", "TIMESTAMP")
                .with("timePattern", "dd/MM/yyyy HH:mm:ss.SSSSSS")
                .rows(file("ts", "03/04/2024 12:00:07.012345")))
        .containsExactly("2024-04-03 12:00:07.012345");
    String numbers = file("v", "1,234", "1.234");
    assertThat(dimension("DOUBLE", null).with("decimalSeparator", ",").rows(numbers))
        .containsExactly("1.234", "1234.0");
    assertThat(dimension("DOUBLE", null).with("decimalSeparator", ".").rows(numbers))
        .containsExactly("1234.0", "1.234");
  }

  @Test
  void aColumnCannotMixDecimalPointsAndCommas() {
    assertThatThrownBy(() -> dimension("DOUBLE", null).build(file("v", "12,5", "1.25")))
        .hasMessageContainingAll("line 3", "decimalSeparator");
    assertThatThrownBy(() -> dimension("DOUBLE", null).build(file("v", "1.25", "12,5")))
        .hasMessageContainingAll("line 3", "decimalSeparator");
  }

  @Test
  void aColumnCannotMixCurrencies() {
    assertThatThrownBy(() -> dimension("DOUBLE", null).build(file("v", "$1", "2", "3 €")))
        .hasMessageContainingAll("line 4", "is not in $");
  }

  @Test
  void longTextStaysWhole() throws IOException {
    String text = "é".repeat(1_000_000);
    assertThat(dimension("STRING", null).rows(file("v", text))).containsExactly(text);
  }

  @Test
  void aSkippedRowLeavesNoPartOfItsList() throws IOException {
    String field = "'dimensionFieldSpecs':[{'name':'v','dataType':'INT','singleValueField':false}]";
    Loader loader = new Loader(folder, field, "'continueOnError':true");
    assertThat(loader.with("multiValueDelimiter", "/").rows(file("v", "1/2", "3/x", "", "4")))
        .containsExactly("[1, 2]", "NULL", "[4]");
  }
}
