package dev.cuvee.it.cluster;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.cli.client.ControllerClient;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Cases that need the planner and the engine together, on a real cluster and against DuckDB. */
class MergeCasesTest {
  private static final String ROW = "ts, shop, page, n";
  private static final String SEGMENTS = "select distinct $segmentName from THE_TABLE";
  private static final String DAILY_ROLLUP =
      "'d.mergeType': 'rollup', 'd.bucketTimePeriod': '1d', 'd.roundBucketTimePeriod': '1d'";
  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();
  private static ControllerClient rest;
  private static Connection duckDb;
  private static int tables;

  private CompactedTable table;

  @BeforeAll
  static void connect() throws Exception {
    rest = new ControllerClient(CLUSTER.url());
    duckDb = DriverManager.getConnection("jdbc:duckdb:");
  }

  @AfterAll
  static void disconnect() throws Exception {
    duckDb.close();
  }

  @BeforeEach
  void addTable() throws Exception {
    table = new CompactedTable(rest, duckDb, "t" + tables++);
  }

  @Test
  void lateSegmentsAreMergedIntoTheirDayAndNoOtherDayIsTouched() throws Exception {
    table.setLevels(DAILY_ROLLUP);
    table.load("2024-03-01T00", ofDays(10), 300);
    table.load("2024-03-01T00", ofDays(10), 300);
    table.merge();
    List<String> before = table.rows(SEGMENTS);

    for (int late = 0; late < 3; late++) {
      table.load("2024-03-02T00", ofDays(1), 20);
    }
    table.merge();

    table.assertHolds(
        ROW, "select ts // 86400000 * 86400000, shop, page, sum(n) from raw group by all");
    assertThat(table.rows(SEGMENTS)).hasSize(10).filteredOn(before::contains).hasSize(9);
    assertThat(table.scheduleMerge()).isEmpty();
  }

  @Test
  void aDimensionIsErasedOnlyFromRowsOlderThanTheBuffer() throws Exception {
    table.setLevels(
        DAILY_ROLLUP + ", 'd.bufferTimePeriod': '30d', 'd.eraseDimensionValues': 'page'");
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    table.load(today.minusDays(40) + "T00", ofDays(1), 50);
    table.load(today.minusDays(20) + "T00", ofDays(1), 50);

    table.merge();

    table.assertHolds(
        ROW,
        """
        select ts // 86400000 * 86400000, shop, null, sum(n) from raw where ts < %1$s group by all
        union all from raw where ts >= %1$s
        """
            .formatted(ofDays(today.toEpochDay() - 30).toMillis()));
  }

  @Test
  void aSegmentJustOverTheLimitIsCutAndKeepsItsRows() throws Exception {
    table.setLevels("'d.bucketTimePeriod': '1d', 'd.maxNumRecordsPerSegment': '1000'");
    table.load("2024-03-01T00", ofDays(1), 1_100);

    table.merge();

    table.assertHolds(ROW, "from raw");
    assertThat(table.rows(SEGMENTS)).hasSize(2);
  }

  @Test
  void aDayOfTwentyThreeHoursIsOneBucketAsSoonAsItsTaskCompletes() throws Exception {
    table.setLevels(DAILY_ROLLUP + ", 'd.timeZone': 'America/New_York'");
    table.load("2024-03-10T05", ofHours(23), 200);
    table.load("2024-03-11T04", ofHours(1), 20);

    table.merge();

    table.assertHolds(
        ROW,
        """
        with day as (select epoch_ms(timestamp '2024-03-10 05:00') as begins, begins + 23 * 3600000 as ends)
        select if(ts < ends, begins, ends), shop, page, sum(n) from raw, day group by all
        """);
    assertThat(table.rows(SEGMENTS)).hasSize(2);
  }
}
