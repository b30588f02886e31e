package dev.cuvee.it.cluster;

import static dev.cuvee.it.cluster.CompactedTable.DRUID;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Druid's compact task on a real cluster, against DuckDB's answers. */
class DruidSpecsTest {
  private static final String YEAR = "'interval': '2024-01-01/2025-01-01'";
  private static final String ROW = "ts, shop, page, n";
  private static final String HOUR = "ts // 3600000 * 3600000";
  private static final String DAY = "ts // 86400000 * 86400000";
  private static final String SEGMENTS = "select count(distinct $segmentName) from THE_TABLE";
  private static final String COUNT_AND_PEAK =
      """
      'metricsSpec': [{'type': 'count', 'name': 'count'}, {'type': 'longSum', 'name': 'n', 'fieldName': 'n'},
        {'type': 'longMax', 'name': 'peak', 'fieldName': 'n'}]
      """;
  private static final Lifetime CLUSTER = new Lifetime();
  private static ControllerClient rest;
  private static Connection duckDb;
  private static Map<String, String> settings;
  private static Lifetime minion;
  private static int tables;

  private String name;
  private CompactedTable table;

  @BeforeAll
  static void startCluster(@TempDir Path folder) throws Exception {
    String zooKeeper =
        new Servers(Map.of("zookeeper.port", "0"), CLUSTER).startZooKeeper(folder.resolve("zk"));
    settings =
        Map.of(
            "controller.zk.str",
            zooKeeper,
            "controller.port",
            "0",
            "minion.port",
            "0",
            "broker.port",
            "0",
            "controller.data.dir",
            folder.resolve("segments").toString(),
            "dataDir",
            folder.resolve("minion").toString());
    Servers servers = new Servers(settings, CLUSTER);
    rest = new ControllerClient(servers.startController());
    servers.startBroker(folder.resolve("broker"));
    startMinion();
    duckDb = DriverManager.getConnection("jdbc:duckdb:");
  }

  private static void startMinion() throws Exception {
    minion = new Lifetime();
    new Servers(settings, minion).startMinion();
  }

  @AfterAll
  static void stopCluster() throws Exception {
    minion.close();
    CLUSTER.close();
    duckDb.close();
  }

  @BeforeEach
  void addTable() throws Exception {
    name = "t" + tables++;
    table = new CompactedTable(rest, duckDb, name);
  }

  private static String rollUp(String granularity) {
    return "%s, 'granularitySpec': {'queryGranularity': '%s', 'rollup': true}"
        .formatted(YEAR, granularity);
  }

  @Test
  void aYearBecomesDaysOfHourlyRows() throws Exception {
    for (int month = 1; month <= 12; month++) {
      LocalDate first = LocalDate.of(2024, month, 1);
      table.load(first + "T00", ofDays(first.lengthOfMonth()), 600);
    }
    table.load("2024-06-10T00", ofDays(1), 300);
    JsonNode report =
        table.compact(
            """
            'ioConfig': {'type': 'compact', 'inputSpec': {'type': 'interval', %s}},
            'granularitySpec': {'segmentGranularity': 'day', 'queryGranularity': 'hour'}
            """
                .formatted(YEAR));

    table.assertHolds(ROW, "select " + HOUR + ", shop, page, n from raw");
    assertThat(table.rows("select distinct $segmentName, ts - ts % 86400000 from THE_TABLE"))
        .hasSize(366);
    assertThat(report.path("segmentsRead").asInt()).isEqualTo(13);
    assertThat(report.path("segmentsPublished").asInt()).isEqualTo(366);
    assertThat(report.path("rowsPublished").asInt()).isEqualTo(7500);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'FIFTEEN_MINUTE' | time_bucket(interval 15 minute, t)
          'eight_hour'     | time_bucket(interval 8 hour, t)
          'week'           | date_trunc('week', t)
          'quarter'        | date_trunc('quarter', t)
          {'type': 'all'}  | timestamp '2024-03-01'
          {'type': 'duration', 'duration': 25200000, 'origin': '2012-01-01T00:30:00Z'} | time_bucket(interval 7 hour, t, timestamp '2012-01-01 00:30')
          {'type': 'period', 'period': 'P3M', 'origin': '2012-02-01'} | time_bucket(interval 3 month, t, timestamp '2012-02-01')
          {'type': 'period', 'period': 'P1D', 'timeZone': 'America/New_York'} | timezone('America/New_York', date_trunc('day', timezone('America/New_York', timezone('UTC', t))))
          {'type': 'period', 'period': 'P1D', 'timeZone': 'America/Los_Angeles', 'origin': '1970-01-01T20:30:00-08:00'} | timezone('America/Los_Angeles', time_bucket(interval 1 day, timezone('America/Los_Angeles', timezone('UTC', t)), timestamp '1970-01-01 20:30'))
          """)
  void granularitiesRollUpAsDuckDbDoes(String granularity, String floor) throws Exception {
    table.load("2024-03-01T00", ofDays(70), 500);
    table.load("2024-03-09T00", ofDays(3), 300);
    table.compact(
        YEAR
            + ", 'granularitySpec': {'segmentGranularity': 'all', 'rollup': true, 'queryGranularity': %s}"
                .formatted(granularity));
    table.assertHolds(
        ROW,
        "select epoch_ms(%s), shop, page, sum(n) from (select *, epoch_ms(ts) t from raw) group by all"
            .formatted(floor));
  }

  @Test
  void rowsOutsideAnUnalignedIntervalStayAsTheyWere() throws Exception {
    table.load("2024-03-01T00", ofDays(3), 400);
    table.load("2024-03-02T00", ofDays(1), 100);
    JsonNode report =
        table.compact(
            """
            'ioConfig': {'type': 'compact', 'allowNonAlignedInterval': true, 'dropExisting': true,
              'inputSpec': {'type': 'interval', 'interval': '2024-03-02T06:00Z/PT24H'}},
            'granularitySpec': {'segmentGranularity': 'day', 'queryGranularity': 'day', 'rollup': true},
            'dimensionsSpec': {'dimensionExclusions': ['page']},
            'transformSpec': {'filter': {'type': 'selector', 'dimension': 'shop', 'value': '0'}}
            """);
    String inside = "epoch_ms(ts) >= '2024-03-02 06:00' and epoch_ms(ts) < '2024-03-03 06:00'";
    table.assertHolds(
        ROW,
        ("from raw where not (%1$s) union all select %2$s, shop, null, sum(n) from raw"
                + " where %1$s and shop = 0 group by all")
            .formatted(inside, DAY));
    assertThat(report.at("/rowStats/buildSegments/thrownAway").asInt()).isPositive();
  }

  @Test
  void aFilterEmptiesAChunkOnlyWithDropExisting() throws Exception {
    table.load("2024-03-01T00", ofDays(1), 20);
    table.load("2024-03-02T00", ofDays(1), 20);
    String spec =
        """
    'ioConfig': {'type': 'compact', 'dropExisting': %s,
      'inputSpec': {'type': 'interval', 'interval': '2024-03-01/P1D'}},
    'dimensionsSpec': {'dimensionExclusions': ['page']},
    'transformSpec': {'filter': {'type': 'null', 'column': 'n'}}
    """;
    table.compact(spec.formatted(false));
    table.assertHolds(ROW, "from raw");
    table.compact(spec.formatted(true));
    table.assertHolds(ROW, "from raw where epoch_ms(ts) >= '2024-03-02'");
  }

  @Test
  void aCountAndAMaximumSurviveRepeatedRollupsAndLateRows() throws Exception {
    table.load("2024-03-01T00", ofDays(2), 300);
    table.compact(rollUp("hour") + "," + COUNT_AND_PEAK);
    table.load("2024-03-01T00", ofDays(1), 100);
    table.compact(rollUp("six_hour") + "," + COUNT_AND_PEAK);
    table.load("2024-03-02T00", ofDays(2), 100);
    table.compact(rollUp("day"));
    table.assertHolds(
        ROW + ", \"count\", peak",
        "select " + DAY + ", shop, page, sum(n), count(*), max(n) from raw group by all");
  }

  @Test
  void aTotalThatCannotBeRightIsRefusedByName() throws Exception {
    table.load("2024-03-01T00", ofDays(1), 100);
    table.compact(
        rollUp("hour") + ", 'metricsSpec': [{'type': 'longMax', 'name': 'n', 'fieldName': 'n'}]");
    assertThat(
            table.failure(
                YEAR + ", 'metricsSpec': [{'type': 'longSum', 'name': 'n', 'fieldName': 'n'}]"))
        .contains("'n' as a max");
    assertThat(table.failure(YEAR + ", 'metricsSpec': [{'type': 'count', 'name': 'events'}]"))
        .contains("rolled up without 'events'");
    assertThat(rest.get("/schemas/" + name).toString()).doesNotContain("events");
    assertThatThrownBy(() -> table.setLevels("'d.bucketTimePeriod': '1d', 'd.mergeType': 'rollup'"))
        .hasMessageContaining("set n.aggregationType to max");

    table.compact(YEAR + ", 'granularitySpec': {'queryGranularity': 'day'}");
    table.assertHolds(ROW, "select " + DAY + ", shop, page, max(n) from raw group by all");
  }

  @Test
  void levelsAndCompactionsGoOnFromEachOtherWithoutALoop() throws Exception {
    String monthly =
        YEAR
            + ", 'granularitySpec': {'segmentGranularity': 'month', 'rollup': true},"
            + COUNT_AND_PEAK;
    table.setLevels("'d.bucketTimePeriod': '1d'");
    table.load("2024-03-01T00", ofDays(3), 300);
    table.merge();
    table.compact(monthly);
    assertThat(table.scheduleMerge()).isEmpty();

    table.setLevels(
        "'d.bucketTimePeriod': '1d', 'd.mergeType': 'rollup', 'd.roundBucketTimePeriod': '1d'");
    table.load("2024-03-03T00", ofDays(2), 200);
    table.merge();
    table.compact(monthly);
    assertThat(table.scheduleMerge()).isEmpty();
    assertThat(table.rows(SEGMENTS)).containsExactly("1");
    table.assertHolds(
        ROW + ", \"count\", peak",
        "select " + DAY + ", shop, page, sum(n), count(*), max(n) from raw group by all");
  }

  @Test
  void tasksWaitForEachOthersSegmentsAndLeaveAppendsAlone() throws Exception {
    table.setLevels("'d.bucketTimePeriod': '1d'");
    table.load("2024-03-01T00", ofHours(12), 100);
    table.load("2024-03-01T06", ofHours(6), 100);
    minion.close();
    assertThat(table.scheduleMerge()).isNotEmpty();
    String first = table.submit(rollUp("hour"));
    String second = table.submit(YEAR + ", 'dimensionsSpec': {'dimensions': ['shop', 'page']}");
    String unwanted = table.submit("'id': 'no longer: wanted', " + rollUp("year"));
    table.load("2024-03-01T12", ofHours(12), 100);
    assertThat(table.status(first).path("runnerStatusCode").asText()).isEqualTo("WAITING");
    assertThat(rest.get(DRUID + "/waitingTasks?datasource=" + name)).hasSize(3);

    String shutdown = DRUID + "/task/" + ControllerClient.encode(unwanted) + "/shutdown";
    rest.post(shutdown);
    assertThat(table.status(unwanted).path("statusCode").asText()).isEqualTo("FAILED");
    assertThatThrownBy(() -> rest.post(shutdown)).hasMessageContaining("is over");
    startMinion();
    for (String id : List.of(first, second)) {
      assertThat(table.finish(id).path("statusCode").asText()).isEqualTo("SUCCESS");
    }
    table.assertHolds(
        ROW,
        ("from raw where %1$s union all select %2$s, shop, page, sum(n) from raw"
                + " where not %1$s group by all")
            .formatted("epoch_ms(ts) >= '2024-03-01 12:00'", HOUR));
  }

  @Test
  void appendsGoOnDuringACompaction() throws Exception {
    table.load("2024-03-01T00", ofDays(40), 2000);
    String id = table.submit(YEAR + ", 'segmentGranularity': 'day'");
    do {
      table.load("2024-03-01T00", ofDays(2), 10);
    } while (table.status(id).path("statusCode").asText().equals("RUNNING"));
    assertThat(table.status(id).path("statusCode").asText()).isEqualTo("SUCCESS");
    table.assertHolds(ROW, "from raw");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'type': 'dynamic', 'maxRowsPerSegment': 1000                                    | 1000 | false
          'type': 'hashed', 'numShards': 4                                                | 150  | false
          'type': 'hashed', 'targetRowsPerSegment': 100, 'partitionDimensions': ['shop']  | 150  | true
          'type': 'single_dim', 'partitionDimension': 'shop', 'targetRowsPerSegment': 100 | 150  | true
          'type': 'range', 'partitionDimensions': ['page', 'shop'], 'maxRowsPerSegment': 250 | 250 | false
          """)
  void partitioningKeepsRowsAndCutsAHotKey(String partitions, int limit, boolean warns)
      throws Exception {
    table.load("2024-03-01T00", ofDays(1), 200);
    table.load("2024-03-01T00", ofDays(1), 200);
    JsonNode report =
        table.compact(
            YEAR
                + ", 'tuningConfig': {'maxNumConcurrentSubTasks': 2, 'forceGuaranteedRollup': %s, 'partitionsSpec': {%s}}"
                    .formatted(!partitions.contains("dynamic"), partitions));
    table.assertHolds(ROW, "from raw");
    assertThat(table.rows("select count(*) from THE_TABLE group by $segmentName"))
        .hasSize(report.path("segmentsPublished").asInt())
        .allMatch(rows -> Integer.parseInt(rows) <= limit);
    assertThat(report.path("warnings").size() > 0).isEqualTo(warns);
  }

  @Test
  void rowsAreOrderedByTimeOrByTheListedDimensions() throws Exception {
    table.load("2024-03-01T00", ofDays(1), 200);
    table.compact(YEAR + ", 'granularitySpec': {'queryGranularity': 'hour'}");
    assertThat(table.rows("select ts, shop, page from THE_TABLE")).isSorted();
    table.compact(
        YEAR
            + ", 'dimensionsSpec': {'forceSegmentSortByTime': false, 'dimensions': ['page', {'type': 'long', 'name': '__time'}, 'shop']}");
    assertThat(table.rows("select page, ts, shop from THE_TABLE")).isSorted();
  }

  @Test
  void whatDependsOnTheSegmentsFailsTheTask() throws Exception {
    table.load("2024-03-01T00", ofHours(1), 10);
    table.load("2024-03-01T05", ofHours(1), 10);
    List<String> names = table.rows("select distinct $segmentName from THE_TABLE");
    assertThat(table.failure("'interval': '2020/2021'")).contains("No segments");
    assertThat(table.failure("'interval': '2024-03-01/P1D', 'segmentGranularity': 'month'"))
        .contains("not aligned", "2024-03-01/2024-04-01");
    assertThat(table.failure("'segments': ['" + names.get(0) + "']")).contains(names.get(1));

    table.compact("'id': 'listed', 'segments': ['" + String.join("', '", names) + "']");
    assertThat(table.rows(SEGMENTS)).containsExactly("1");
    assertThatThrownBy(() -> table.submit("'id': 'listed', " + YEAR))
        .hasMessageContaining("already exists");
    assertThat(rest.get(DRUID + "/task/listed").at("/payload/segments")).hasSize(2);
    assertThat(rest.get(DRUID + "/tasks?state=complete&max=3&datasource=" + name)).hasSize(3);
    assertThat(
            table
                .send("POST", DRUID + "/taskStatus", "['listed', 'other']")
                .findValuesAsText("status"))
        .containsExactly("SUCCESS");
  }

  @Test
  void aMistakeInTheSpecIsRefusedAndChangesNothing() throws Exception {
    String mistakes =
        """
        'segments': ['a']                                                        | exactly one of ioConfig
        'segmentGranularity': 'day', 'granularitySpec': {'segmentGranularity': 'hour'} | conflicts
        'granularitySpec': {'queryGranularity': 'fortnight'}                     | 'fortnight'
        'dimensionsSpec': {'dimensions': ['shop'], 'dimensionExclusions': ['shop']} | also in dimensionExclusions
        'dimensionsSpec': {'dimensions': ['shoop']}                              | 'shoop'
        'tuningConfig': {'awaitSegmentAvailabilityTimeoutMillis': 5}             | must be 0
        'tuningConfig': {'partitionsSpec': {'type': 'hashed'}}                   | must be true
        'tuningConfig': {'forceGuaranteedRollup': true, 'partitionsSpec': {'type': 'dynamic'}} | must be false
        'tuningConfig': {'forceGuaranteedRollup': true, 'partitionsSpec': {'type': 'single_dim', 'partitionDimension': 'tags', 'maxRowsPerSegment': 9}} | multi-value
        'metricsSpec': [{'type': 'longSum', 'name': 'x', 'fieldName': 'y'}]      | 'y'
        'metricsSpec': [{'type': 'count', 'name': 'x'}], 'transformSpec': {'filter': {'type': 'javascript'}} | javascript
        """;
    JsonNode schema = rest.get("/schemas/" + name);
    for (String mistake : mistakes.lines().toList()) {
      String[] sides = mistake.split("\\|", 2);
      assertThatThrownBy(() -> table.submit(YEAR + "," + sides[0]))
          .hasMessageContaining(sides[1].strip());
    }
    assertThat(rest.get("/schemas/" + name)).isEqualTo(schema);
    assertThat(rest.get(DRUID + "/tasks?datasource=" + name)).isEmpty();
  }
}
