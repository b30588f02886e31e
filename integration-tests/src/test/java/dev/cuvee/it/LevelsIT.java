package dev.cuvee.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** MergeRollupTask's levels in a real process, checked through SQL. */
@Tag("long")
class LevelsIT {
  private static final String SCHEMA =
      """
      {"schemaName": "t",
       "dimensionFieldSpecs": [{"name": "shop", "dataType": "INT"}, {"name": "browser", "dataType": "STRING"}],
       "metricFieldSpecs": [%s {"name": "total", "dataType": "INT"}, {"name": "mean", "dataType": "INT"},
         {"name": "events", "dataType": "LONG"}, {"name": "opening", "dataType": "INT"}, {"name": "closing", "dataType": "INT"}],
       "dateTimeFieldSpecs": [{"name": "ts", "dataType": "TIMESTAMP"}]}
      """;
  private static final String TABLE =
      """
      {"tableName": "t", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "ts"},
       "tableIndexConfig": {"segmentPartitionConfig":
         {"columnPartitionMap": {"shop": {"functionName": "Modulo", "numPartitions": 2}}}},
       "task": {"taskTypeConfigsMap": {"MergeRollupTask": {
         "day.mergeType": "dedup", "day.bucketTimePeriod": "1d",
         "week.mergeType": "rollup", "week.bucketTimePeriod": "7d", "week.roundBucketTimePeriod": "1h",
         "month.mergeType": "rollup", "month.bucketTimePeriod": "P1M", "month.roundBucketTimePeriod": "P1M",
         "month.timeZone": "America/New_York", "month.eraseDimensionValues": "browser",
         "mean.aggregationType": "avg", "events.aggregationType": "count",
         "opening.aggregationType": "firstWithTime", "closing.aggregationType": "lastWithTime"}}}}
      """;
  private static final String HEADER = "ts,shop,browser,total,mean,events,opening,closing";

  /** Dedup by day, rollup by week and then by New York month, with late data and a new column. */
  @Test
  void everyAggregationHoldsThroughThreeLevels(@TempDir Path folder) throws Exception {
    try (Launcher cuvee = new Launcher(folder)) {
      String url = cuvee.run("start", "--port", 0, "--data-dir", folder.resolve("data")).address();
      ControllerClient rest = new ControllerClient(url);
      Tutorial sql = new Tutorial(cuvee, url);
      send(rest, "POST", "/schemas", SCHEMA.formatted(""));
      send(rest, "POST", "/tables", TABLE);
      // March has 743 hours there. The two files share a hundred of them.
      upload(rest, HEADER + "\n" + hours(0, 500));
      upload(rest, HEADER + "\n" + hours(400, 745));
      merge(rest);
      String query =
          "select ts, shop, browser, total, mean, events, opening, closing from t order by 1, 2";
      assertThat(sql.rows(query))
          .isEqualTo(
              "[['2024-03-01 05:00:00.0',0,null,138012,371.0,372,0,742],"
                  + "['2024-03-01 05:00:00.0',1,null,137641,371.0,371,1,741],"
                  + "['2024-04-01 04:00:00.0',0,null,744,744.0,1,744,744],"
                  + "['2024-04-01 04:00:00.0',1,null,743,743.0,1,743,743]]");

      send(
          rest,
          "PUT",
          "/schemas/t",
          SCHEMA.formatted("{\"name\": \"tip\", \"dataType\": \"LONG\"},"));
      upload(rest, HEADER + ",tip\n2024-03-15T12:30:00Z,0,late,744,744,1,744,744,9");
      merge(rest);
      assertThat(
              sql.rows(
                  "select total, mean, events, opening, closing, tip from t where shop = 0 order by ts"))
          .isEqualTo("[[138756,372.0,373,0,742,9],[744,744.0,1,744,744,null]]");
      assertThat(sql.rows("select count(distinct $segmentName) from t")).isEqualTo("[[4]]");
      assertThat(schedule(rest)).isEmpty();
    }
  }

  @Test
  void aBucketInPartsKeepsEachKeyAndEachShardTogether(@TempDir Path folder) throws Exception {
    try (Launcher cuvee = new Launcher(folder)) {
      String url = cuvee.run("start", "--port", 0, "--data-dir", folder.resolve("data")).address();
      ControllerClient rest = new ControllerClient(url);
      Tutorial sql = new Tutorial(cuvee, url);
      String rollup =
          """
          {"tableName": "t", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "ts"},
           "task": {"taskTypeConfigsMap": {"MergeRollupTask": {%s "d.mergeType": "rollup",
             "d.bucketTimePeriod": "1d", "d.maxNumRecordsPerTask": "300"}}}}
          """;
      String byShop = "\"d.partitionDimensions\": \"shop\", \"d.partitionType\": ";
      String totals = "select count(*), cast(sum(total) as bigint), count(distinct $segmentName)";
      String shopsInTwoSegments =
          "select shop from t group by shop having count(distinct $segmentName) > 1";
      send(rest, "POST", "/schemas", SCHEMA.formatted(""));
      send(rest, "POST", "/tables", rollup.formatted(""));
      upload(rest, visits(0, 600, 40));
      upload(rest, visits(200, 800, 40));
      merge(rest);
      assertThat(sql.rows(totals + " from t")).isEqualTo("[[800,1200,4]]");

      send(rest, "PUT", "/tables/t", rollup.formatted(byShop + "\"hashed\", \"d.numShards\": 5,"));
      merge(rest);
      upload(rest, visits(700, 1000, 40));
      merge(rest);
      assertThat(sql.rows(totals + " from t")).isEqualTo("[[1000,1500,5]]");
      assertThat(sql.rows(shopsInTwoSegments)).isEqualTo("[]");

      String range = "\"range\", \"d.targetRowsPerSegment\": 100, \"d.sortBy\": \"browser\",";
      send(rest, "PUT", "/tables/t", rollup.formatted(byShop + range));
      merge(rest);
      assertThat(sql.rows(totals + " from t")).isEqualTo("[[1000,1500,10]]");
      assertThat(sql.rows("select max(shop) - min(shop) from t group by $segmentName"))
          .isEqualTo("[" + "[3],".repeat(9) + "[3]]");

      upload(rest, visits(1000, 2000, 1));
      String task = merge(rest);
      assertThat(sql.rows(shopsInTwoSegments)).isEqualTo("[[0]]");
      assertThat(sql.rows("select count(*) from t group by $segmentName order by 1 desc limit 1"))
          .isEqualTo("[[150]]");
      assertThat(rest.get("/tasks/task/" + task + "/debug?verbosity=1").toString())
          .contains("150 rows against a target of 100");
      assertThat(schedule(rest)).isEmpty();
    }
  }

  /** One row for each browser, all at one time. */
  private static String visits(int from, int to, int shops) {
    return IntStream.range(from, to)
        .mapToObj(n -> "2024-03-01T05:00:00Z," + n % shops + ",b" + n + ",1".repeat(5))
        .collect(joining("\n", HEADER + "\n", ""));
  }

  /** Each metric holds the row's number. */
  private static String hours(int from, int to) {
    Instant march = Instant.parse("2024-03-01T05:00:00Z");
    return IntStream.range(from, to)
        .mapToObj(
            n -> march.plus(Duration.ofHours(n)) + "," + n % 2 + ",b" + n % 3 + ("," + n).repeat(5))
        .collect(joining("\n"));
  }

  private static void upload(ControllerClient rest, String csv) throws IOException {
    send(rest, "POST", "/ingestFromFile?tableNameWithType=t_OFFLINE", csv);
  }

  private static void send(ControllerClient rest, String method, String path, String text)
      throws IOException {
    rest.send(method, path, "text/plain", body -> body.write(text.getBytes(UTF_8)));
  }

  private static String schedule(ControllerClient rest) throws IOException {
    return rest.post("/tasks/schedule?taskType=MergeRollupTask&tableName=t")
        .required("MergeRollupTask")
        .asText();
  }

  private static String merge(ControllerClient rest) throws IOException {
    String task = schedule(rest);
    String state = "/tasks/task/" + task + "/state";
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> rest.get(state).asText(), "COMPLETED"::equals);
    return task;
  }
}
