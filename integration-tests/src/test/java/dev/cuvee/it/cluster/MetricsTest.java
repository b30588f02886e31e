package dev.cuvee.it.cluster;

import static dev.cuvee.it.cluster.MetricTable.HOURLY;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.cli.Shell;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A metric keeps its meaning through edits, compactions and loads, or the step is refused. */
class MetricsTest {
  private static final String CONCAT = "'d.bucketTimePeriod': '1d'";
  private static final String ROLLUP =
      CONCAT + ", 'd.mergeType': 'rollup', 'd.roundBucketTimePeriod': '1h'";

  /** Two hours, whose mean is 6. The mean of their means is 10. */
  private static final String[] UNEVEN = {"10:01,1,2", "10:02,1,2", "10:03,1,2", "11:00,1,18"};

  private static final Lifetime CLUSTER = new Lifetime();

  @TempDir private static Path folder;
  private static String url;
  private static int tables;

  @BeforeAll
  static void startCluster() throws Exception {
    url =
        new Servers(Map.of("controller.port", "0"), CLUSTER)
            .startAll(folder.resolve("data"))
            .controller();
  }

  @AfterAll
  static void stopCluster() {
    CLUSTER.close();
  }

  private static MetricTable table(String userType, String valueType, String levels)
      throws Exception {
    MetricTable table = new MetricTable(url, folder, "t" + tables++);
    table.create(userType, valueType, levels);
    return table;
  }

  private static MetricTable table(String levels) throws Exception {
    return table("INT", "LONG", levels);
  }

  private static MetricTable rolledUpBy(String aggregation) throws Exception {
    MetricTable table = table(by(ROLLUP, aggregation));
    table.load(UNEVEN);
    table.merge();
    return table;
  }

  private static String by(String levels, String aggregation) {
    return levels + ", 'v.aggregationType': '" + aggregation + "'";
  }

  private static String metric(String type, String name, String field) {
    return "'metricsSpec': [{'type': '%s', 'name': '%s', 'fieldName': '%s'}]"
        .formatted(type, name, field);
  }

  @ParameterizedTest
  @CsvSource({"sum, max", "max, sum", "lastWithTime, firstWithTime", "count, sum", "min, avg"})
  void anAggregationCannotChangeOverRolledUpRows(String from, String to) throws Exception {
    MetricTable table = rolledUpBy(from);

    assertThatThrownBy(() -> table.setLevels(by(ROLLUP, to)))
        .hasMessageContaining("'v' as a " + from);
  }

  @ParameterizedTest
  @CsvSource({"max, sum", "avg, sum", "sum, count"})
  void anUndoCannotBringBackRowsOfAnEarlierAggregation(String from, String to) throws Exception {
    MetricTable table = table("INT", "DOUBLE", by(CONCAT, from));
    table.load(UNEVEN);
    table.compact(HOURLY);
    String rolledUp = table.rows("select v from THE_TABLE order by v");
    table.loadOn("2023-05-09", UNEVEN);
    String dropsTheDay = table.dropRowsByFilter();
    table.setLevels(by(CONCAT, to));

    assertThat(table.cuvee().refused("undo", dropsTheDay)).contains("'v' as a " + from);

    table.setLevels(by(CONCAT, from));
    table.cuvee().ok("undo", dropsTheDay);
    assertThat(table.rows("select v from THE_TABLE where day(ts) = 8 order by v"))
        .isEqualTo(rolledUp);
  }

  @Test
  void anUndoBringsBackTheAggregationThatTheTableForgot() throws Exception {
    MetricTable table = table("");
    table.load(UNEVEN);
    table.compact(HOURLY + "," + metric("longMax", "v", "v"));
    String dropsAll = table.dropRowsByFilter();
    table.setLevels(CONCAT);

    table.cuvee().ok("undo", dropsAll);

    table.load("10:30,1,7");
    table.compact(HOURLY);
    assertThat(table.rows("select v from THE_TABLE order by v")).isEqualTo("[[7],[18]]");
  }

  @Test
  void anAggregationOutlivesTheLevelsThatNamedIt() throws Exception {
    MetricTable table = rolledUpBy("max");
    table.setLevels("");
    table.load("10:30,1,7");

    assertThatThrownBy(() -> table.setLevels(ROLLUP))
        .hasMessageContaining("set v.aggregationType to max");
    table.compact(HOURLY);
    assertThat(table.rows("select v from THE_TABLE order by v")).isEqualTo("[[7],[18]]");
  }

  @Test
  void anAggregationCanChangeWhileNoRowIsRolledUp() throws Exception {
    MetricTable table = table(by(CONCAT, "min"));
    table.load(UNEVEN);
    table.merge();

    table.setLevels(by(ROLLUP, "sum"));
    table.merge();

    assertThat(table.rows("select v from THE_TABLE order by v")).isEqualTo("[[6],[18]]");
  }

  @Test
  void aCompactionCannotGiveAMetricAnotherMeaningOnOtherDays() throws Exception {
    MetricTable table = table("");
    table.load(UNEVEN);
    table.compact(HOURLY + "," + metric("longMax", "v", "v"));
    table.loadOn("2023-05-09", UNEVEN);

    assertThat(table.failureOf("2023-05-09", HOURLY + "," + metric("longSum", "v", "v")))
        .contains("'v' as a max");
  }

  @Test
  void anAverageKeepsItsWeightsThroughACompactionUnderConcatLevels() throws Exception {
    MetricTable table = table(by(CONCAT, "avg"));
    table.load(UNEVEN);

    table.compact(HOURLY);

    assertThat(table.rows("select count(*), avg(v) from THE_TABLE")).isEqualTo("[[2,6]]");
  }

  @ParameterizedTest
  @CsvSource({"avg, avg(v), 6", "count, sum(v)::BIGINT, 5"})
  void anAnswerStaysWhenTheRollupLevelBecomesAConcat(String aggregation, String query, int answer)
      throws Exception {
    MetricTable table = rolledUpBy(aggregation);
    table.load("12:00,1,6");

    table.setLevels(by(CONCAT, aggregation));

    assertThat(table.rows("select " + query + " from THE_TABLE")).isEqualTo("[[" + answer + "]]");
  }

  @Test
  void aCompactionsLastValueKeepsItsTimeInQueries() throws Exception {
    MetricTable table = table("");
    table.load("10:50,1,5", "10:10,2,9", "10:20,0,3");

    table.compact(HOURLY + "," + metric("longLast", "v", "v"));

    assertThat(table.rows("select arg_max(v, ts), arg_min(v, ts) from THE_TABLE"))
        .isEqualTo("[[5,9]]");
  }

  @Test
  void druidsCountCountsALateRowBeforeItIsMerged() throws Exception {
    MetricTable table = table("");
    table.loadOn("2023-05-09", UNEVEN);
    table.compactOn("2023-05-09", HOURLY);
    table.load(UNEVEN);
    table.compact(HOURLY + ", 'metricsSpec': [{'type': 'count', 'name': 'events'}]");

    table.load("10:30,1,7");

    // The other day was rolled up before there was a count, so its count is unknown.
    assertThat(
            table.rows(
                "select sum(events)::BIGINT from THE_TABLE group by ts::DATE order by ts::DATE"))
        .isEqualTo("[[5],[null]]");
  }

  @Test
  void aDerivedMetricCannotGetADefault() throws Exception {
    MetricTable table = table("");
    table.load(UNEVEN);
    table.compact(HOURLY + "," + metric("longMax", "peak", "v"));

    assertThatThrownBy(() -> table.editSchema("/metricFieldSpecs/1", "defaultNullValue", "0"))
        .hasMessageContaining("'peak' is derived");
  }

  @Test
  void aRolledUpAverageIsNotLoadedWithoutItsWeights() throws Exception {
    Path segment = rolledUpBy("avg").segmentFile();
    MetricTable copy = table(by(ROLLUP, "avg"));

    assertThat(copy.cuvee().refused("ingest", copy.name(), segment))
        .contains("v$count", "/v2/segments");
    assertThatThrownBy(() -> table("INT", "DOUBLE", ROLLUP).upload(segment))
        .hasMessageContaining("'v' as a avg");

    copy.upload(segment);
    copy.load("10:30,1,6");
    copy.merge();
    assertThat(copy.rows("select count(*), avg(v) from THE_TABLE")).isEqualTo("[[2,6]]");
  }

  @Test
  void aConvertedSegmentIsNotLoadedWithoutItsWeights() throws Exception {
    MetricTable table = table(by(ROLLUP, "avg"));
    Path export =
        Shell.write(
            folder.resolve("export.csv"), "ts,user,v,v$sum,v$count", "2023-05-08 10:00,1,2,6,3");

    assertThat(table.cuvee().refused("ingest", table.name(), export)).contains("v$sum", "weights");
  }

  @Test
  void rolledUpRowsEnterOnlyATableThatAggregatesThemAlike() throws Exception {
    Path segment = rolledUpBy("max").segmentFile();
    MetricTable summing = table(ROLLUP);
    MetricTable undecided = table("");

    assertThat(summing.cuvee().refused("ingest", summing.name(), segment)).contains("'v' as a max");
    assertThatThrownBy(() -> summing.upload(segment)).hasMessageContaining("'v' as a max");
    assertThat(summing.mergeLocally(segment)).contains("'v' as a max");

    undecided.cuvee().ok("ingest", undecided.name(), segment);
    undecided.load("10:30,1,7");
    undecided.compact(HOURLY);
    assertThat(undecided.rows("select v from THE_TABLE order by v")).isEqualTo("[[7],[18]]");
  }

  @Test
  void aDamagedSegmentIsNotMergedAsPlainParquet() throws Exception {
    MetricTable table = rolledUpBy("avg");
    byte[] bytes = Files.readAllBytes(table.segmentFile());
    // The footer stays readable as Parquet, and fails its checksum.
    int summary = new String(bytes, ISO_8859_1).lastIndexOf("ledger");
    bytes[summary] = 'L';

    assertThat(table.mergeLocally(Files.write(folder.resolve("damaged.parquet"), bytes)))
        .contains("fails its checksum");
  }

  @ParameterizedTest
  @CsvSource({
    "thetaSketch, distinctCountThetaSketch, INT, LONG",
    "thetaSketch, distinctCountThetaSketch, INT, DOUBLE",
    "hyperUnique, distinctCountHLL, INT, DOUBLE",
    "hyperUnique, distinctCountHLL, FLOAT, DOUBLE"
  })
  void wideningAColumnCountsNoUserTwice(String sketch, String estimate, String narrow, String wide)
      throws Exception {
    MetricTable table = table(narrow, "LONG", "");
    table.load("10:01,7,1", "10:02,8,1", "10:03,9,1");
    table.compact(HOURLY + "," + metric(sketch, "users", "user"));

    table.widenUser(wide);
    table.load("11:01,7,1", "11:02,8,1", "11:03,9,1");
    table.compact(HOURLY);

    assertThat(table.rows("select " + estimate + "(users) from THE_TABLE")).isEqualTo("[[3]]");
  }

  @Test
  void aDecimalReachesALongExactly() throws Exception {
    MetricTable table = table("INT", "BIG_DECIMAL", "");
    table.load("10:01,1,9007199254740993");

    table.compact(HOURLY + "," + metric("longSum", "whole", "v"));

    assertThat(table.rows("select whole from THE_TABLE")).isEqualTo("[[9007199254740993]]");
  }

  @ParameterizedTest
  @CsvSource({"BIG_DECIMAL, 2.5", "BIG_DECIMAL, 10000000000000000000", "DOUBLE, 1.0E30"})
  void aValueThatALongCannotHoldFailsTheCompaction(String type, String value) throws Exception {
    MetricTable table = table("INT", type, "");
    table.load("10:01,1," + value);

    assertThat(table.failureOf(MetricTable.DAY, HOURLY + "," + metric("longMax", "whole", "v")))
        .contains("'whole' cannot hold the value " + value);
  }
}
