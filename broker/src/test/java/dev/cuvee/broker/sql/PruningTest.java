package dev.cuvee.broker.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PruningTest {
  /** The last segment's bounds are not known. */
  private static final SegmentRanges TENS =
      new SegmentRanges("t", "x", "BIGINT", List.of("0", "9", "10", "19", "20", "29", "", ""));

  @TempDir static Path folder;
  private static Sandbox sandbox;

  @BeforeAll
  static void open() throws Exception {
    sandbox = new Sandbox(folder, folder.resolve("spill"), new QueryLimits(128 << 20, 0, 1 << 20));
  }

  @AfterAll
  static void close() throws Exception {
    sandbox.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          from t where x > 9                                                | [0]
          from t where x >= 9                                               | []
          from T a where 10 > a.X                                           | [1, 2]
          from t where x <= 10 and y = 1                                    | [2]
          from t where x = '15'                                             | [0, 2]
          from t where x between 9.5 and 4 * 5 - 1                          | [0, 2]
          from t where x in (3, 25)                                         | [1]
          from t where x < 5 or x > 25                                      | [1]
          from t where x < 5 union all from t where x > 25                  | [1]
          with t as (from t where x < 5) from t where x > 25                | [1, 2]
          from t where x in (3, y)                                          | []
          from t where x < 5 or y = 1                                       | []
          from t where not (x < 5 and y = 1)                                | []
          from t where x not between 0 and 5                                | []
          from t where x not in (3)                                         | []
          from t where x > y                                                | []
          from t where x > 100 * random()                                   | []
          from t where x > (select 25)                                      | []
          from t where x = 'no number'                                      | []
          from t where x > 25 and y = (select max(y) from t)                | []
          from t a(y, x) where x > 25                                       | []
          from (select y as x from t) where x > 25                          | []
          from (from t limit 1) where x > 25                                | []
          from u where exists (from t where u.x > 25)                       | []
          from u asof join t using (y) where t.x > 25                       | []
          from t where x > 25 using sample 1                                | []
          select -x as x from t group by 1 having x < 0                     | []
          """)
  void skipsOnlyWhatNoMentionOfTheTableCanUse(String sql, String skipped) throws Exception {
    assertThat(skippable(sql, TENS)).hasToString(skipped);
  }

  @Test
  void comparesInTheColumnsOwnType() throws Exception {
    SegmentRanges times =
        new SegmentRanges(
            "t",
            "x",
            "TIMESTAMPTZ",
            List.of(
                "1969-12-31T00:00:00Z",
                "2024-01-01T00:00:00.001Z",
                "2024-01-02T00:00:00Z",
                "2999-01-01T00:00:00Z"));
    assertThat(skippable("from t where x > '2024-01-01'", times)).isEmpty();
    assertThat(skippable("from t where x > '2024-01-01 00:00-01:00'", times)).containsExactly(0);
    assertThat(skippable("from t where x < date '2024-01-02'", times)).containsExactly(1);
    assertThat(skippable("from t where x <= epoch_ms(0)", times)).containsExactly(1);
    assertThat(skippable("from t where x > now() - interval 1 day", times)).containsExactly(0);

    SegmentRanges texts = new SegmentRanges("t", "x", "VARCHAR", List.of("10", "9", "90", "99"));
    assertThat(skippable("from t where x < '2'", texts)).containsExactly(1);
    assertThat(skippable("from t where x = 9", texts)).isEmpty();
    SegmentRanges dates =
        new SegmentRanges("t", "x", "VARCHAR", List.of("2024-10-01", "2024-9-01"));
    assertThat(skippable("from t where x = date '2024-11-01'", dates)).isEmpty();
  }

  private static List<Integer> skippable(String sql, SegmentRanges bounds) throws Exception {
    return sandbox.skippable(sandbox.check(sql), bounds).stream().sorted().toList();
  }
}
