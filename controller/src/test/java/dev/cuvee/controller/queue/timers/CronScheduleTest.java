package dev.cuvee.controller.queue.timers;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronScheduleTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 0 21-3 * * ?    | 2031-03-04T21:30:00Z | 2031-03-04T22:00:00Z
          0 0 21-3 * * ?    | 2031-03-05T01:30:00Z | 2031-03-05T02:00:00Z
          0 0 4 2,L * ?     | 2031-02-10T00:00:00Z | 2031-02-28T04:00:00Z
          0 0 5 31W * ?     | 2031-06-10T00:00:00Z | 2031-07-31T05:00:00Z
          0 0 6 ? * FRI-MON | 2031-03-07T07:00:00Z | 2031-03-08T06:00:00Z
          """)
  void aScheduleMeansWhatItDoesInQuartz(String schedule, Instant now, Instant next) {
    assertThat(CronSchedule.parse("AnyTask", schedule).nextAfter(now)).isEqualTo(next);
  }
}
