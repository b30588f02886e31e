package dev.cuvee.format.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.InvalidInputException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TimeFormatTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          1:MILLISECONDS:EPOCH; 1709251200123; 2024-03-01T00:00:00.123Z
          1:NANOSECONDS:EPOCH; 1709251200123000000; 2024-03-01T00:00:00.123Z
          5:MINUTES:EPOCH; 5697505; 2024-03-01T00:05:00Z
          1:DAYS:EPOCH; -1; 1969-12-31T00:00:00Z
          1:DAYS:TIMESTAMP; 1709251200000; 2024-03-01T00:00:00Z
          1:MONTHS:SIMPLE_DATE_FORMAT:yyyyMM; 202403; 2024-03-01T00:00:00Z
          1:DAYS:SIMPLE_DATE_FORMAT:yyyy-MM-dd HH:mm; 2024-03-01 07:30; 2024-03-01T07:30:00Z
          1:DAYS:SIMPLE_DATE_FORMAT:yyyyMMdd tz(Asia/Kolkata); 20240301; 2024-02-29T18:30:00Z
          1:DAYS:SIMPLE_DATE_FORMAT; 2024-03-01T07:30:00.000Z; 2024-03-01T07:30:00Z
          EPOCH; 1709251200123; 2024-03-01T00:00:00.123Z
          EPOCH|MICROSECONDS; 1709251200123000; 2024-03-01T00:00:00.123Z
          EPOCH|HOURS|6; 79133; 2024-03-01T06:00:00Z
          SIMPLE_DATE_FORMAT|dd MMM yyyy; 01 Mar 2024; 2024-03-01T00:00:00Z
          SIMPLE_DATE_FORMAT|yyyy-MM-dd|America/New_York; 2024-07-01; 2024-07-01T04:00:00Z
          SIMPLE_DATE_FORMAT|yyyy-MM-dd|GMT+02:00; 2024-07-01; 2024-06-30T22:00:00Z
          TIMESTAMP; 1709251200123; 2024-03-01T00:00:00.123Z
          """)
  void readsAndWritesEachOfPinotsForms(String form, String stored, Instant time) {
    TimeFormat format = TimeFormat.parse(form);

    assertThat(format.toMillis(stored)).isEqualTo(time.toEpochMilli());
    assertThat(format.toText(time.toEpochMilli())).isEqualTo(stored);
  }

  @ParameterizedTest
  @CsvSource({"EPOCH|SECONDS, 12.9, 12000", "SIMPLE_DATE_FORMAT, 1970-01-02, 86400000"})
  void readsLooserSpellings(String form, String stored, long millis) {
    assertThat(TimeFormat.parse(form).toMillis(stored)).isEqualTo(millis);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "epoch",
        "1:DAYS",
        "0:DAYS:EPOCH",
        "1:WEEKS:EPOCH",
        "SIMPLE_DATE_FORMAT|yyyy-qq",
        "SIMPLE_DATE_FORMAT|yyyy|Europe/Atlantis"
      })
  void refusesOtherFormsByName(String form) {
    assertThatThrownBy(() -> TimeFormat.parse(form))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("'" + form + "'");
  }

  @ParameterizedTest
  @CsvSource({"1D, P1D", "1d12h, PT36H", "2H30M, PT150M", "0d, PT0S", "-1s, PT-1S", "'', PT0S"})
  void readsPinotsPeriods(String text, Duration expected) {
    assertThat(Periods.parse(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"3600", "0", "1w", "500ms", "1.5h", "30m1h", "1d 2h", "P1D"})
  void refusesOtherPeriods(String text) {
    assertThatThrownBy(() -> Periods.parse(text)).isInstanceOf(InvalidInputException.class);
  }
}
