package dev.cuvee.format.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.InvalidInputException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TimeGrainTest {
  private static final List<String> PERIODS =
      List.of("15m", "1h", "90m", "2h", "6h", "1d", "36h", "7d", "P1W", "P1M", "P3M");

  /** Clocks that change at two, at midnight, by half an hour, and by a whole day. */
  private static final List<String> ZONES =
      List.of(
          "America/New_York",
          "America/Sao_Paulo",
          "America/St_Johns",
          "Australia/Lord_Howe",
          "Pacific/Apia");

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          1d, 1969-12-31T23:59:59.999Z, 1969-12-31T00:00:00Z, 1970-01-01T00:00:00Z
          7d, 2024-03-10T12:00:00Z, 2024-03-07T00:00:00Z, 2024-03-14T00:00:00Z
          P1W, 2024-03-10T12:00:00Z, 2024-03-04T00:00:00Z, 2024-03-11T00:00:00Z
          P1M, 2024-02-29T23:00:00Z, 2024-02-01T00:00:00Z, 2024-03-01T00:00:00Z
          P1Y, 1969-02-01T00:00:00Z, 1969-01-01T00:00:00Z, 1970-01-01T00:00:00Z
          1h Asia/Kolkata, 2024-03-10T12:00:00Z, 2024-03-10T11:30:00Z, 2024-03-10T12:30:00Z
          1d America/New_York, 2024-03-10T12:00:00Z, 2024-03-10T05:00:00Z, 2024-03-11T04:00:00Z
          1d America/New_York, 2024-11-03T12:00:00Z, 2024-11-03T04:00:00Z, 2024-11-04T05:00:00Z
          1h America/New_York, 2024-11-03T06:30:00Z, 2024-11-03T06:00:00Z, 2024-11-03T07:00:00Z
          6h America/New_York, 2024-03-10T08:00:00Z, 2024-03-10T05:00:00Z, 2024-03-10T10:00:00Z
          P1D@1970-01-01T20:30 PST, 2013-09-02T23:32:45Z, 2013-09-02T03:30:00Z, 2013-09-03T03:30:00Z
          P3M@2020-02-01T00:00, 2013-01-31T00:00:00Z, 2012-11-01T00:00:00Z, 2013-02-01T00:00:00Z
          PT2H@2012-01-01T00:30, 2013-01-01T02:29:00Z, 2013-01-01T00:30:00Z, 2013-01-01T02:30:00Z
          P1M Europe/Berlin, 2024-03-31T21:59:00Z, 2024-02-29T23:00:00Z, 2024-03-31T22:00:00Z
          """)
  void findsTheStepThatHoldsATime(String text, Instant time, Instant start, Instant end) {
    TimeGrain grain = TimeGrain.parse(text);

    assertThat(Instant.ofEpochMilli(grain.floor(time.toEpochMilli()))).isEqualTo(start);
    assertThat(Instant.ofEpochMilli(grain.next(time.toEpochMilli()))).isEqualTo(end);
    assertThat(TimeGrain.parse(grain.toString())).isEqualTo(grain);
  }

  @Property(seed = "1", tries = 20_000)
  void stepsTileTimeAroundAChangeOfTheClocks(
      @ForAll @IntRange(max = 10) int period,
      @ForAll @IntRange(max = 4) int zoneIndex,
      @ForAll @LongRange(min = 1_100_000_000, max = 1_500_000_000) long after,
      @ForAll @IntRange(min = -1600, max = 1600) int minutesOff) {
    ZoneId zone = ZoneId.of(ZONES.get(zoneIndex));
    ZoneOffsetTransition change = zone.getRules().nextTransition(Instant.ofEpochSecond(after));
    long time = change.getInstant().toEpochMilli() + minutesOff * 60_000L;
    TimeGrain grain = TimeGrain.of(PERIODS.get(period), zone);

    long start = grain.floor(time);
    long end = grain.next(time);

    assertThat(time).isBetween(start, end - 1);
    assertThat(List.of(grain.floor(start), grain.floor(end - 1))).containsOnly(start);
    assertThat(List.of(grain.next(start), grain.floor(end))).containsOnly(end);
    assertThat(start % grain.quantumMs()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0d", "-1h", "P0D", "P1M2D", "1w", "999999999d"})
  void refusesWhatIsNotOnePositivePeriod(String text) {
    assertThatThrownBy(() -> TimeGrain.parse(text)).isInstanceOf(InvalidInputException.class);
  }
}
