package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of kept answers in a table's life: switches, edits, purges and compactions. */
class KeptAnswersCasesTest {
  private static final String HOURLY =
      "'h.mergeType': 'rollup', 'h.bucketTimePeriod': '1d', 'h.roundBucketTimePeriod': '1h'";
  private static final String KEEP = "'keepAnswers': 'true'";
  private static final String KEPT_HOURLY = HOURLY + ", " + KEEP;
  private static final String TOTALS =
      "select count(*), count(v), sum(v), min(v), max(v) from THE_TABLE";
  private static final String NEXT_DAY = "2023-05-09";

  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();
  private static int tables;

  @TempDir private Path folder;
  private MetricTable table;

  @BeforeEach
  void nameTable() {
    table = new MetricTable(CLUSTER.url(), folder, "t" + tables++);
  }

  private void rollUp(String levels) throws IOException {
    table.create("INT", "LONG", levels);
    table.load("10:05,7,1", "10:10,7,5", "10:20,7,", "10:30,8,3");
    table.merge();
  }

  @Test
  void aListingNamesEachNumberForWhatItIs() throws IOException {
    rollUp(KEPT_HOURLY);

    JsonNode listing =
        ask("select * from THE_TABLE order by \"user\" limit 5", "").path("resultTable");

    assertThat(listing.at("/dataSchema/columnNames").toString())
        .isEqualTo("[\"ts\",\"user\",\"v$sum\",\"v$min\",\"v$max\",\"$rows\"]");
    assertThat(listing.at("/rows/0").toString()).isEqualTo("[\"2023-05-08 10:00:00.0\",7,6,1,5,3]");
    assertThat(table.rows("select v, \"v$count\", \"$rows\" from \"THE_TABLE$stored\" where v > 3"))
        .isEqualTo("[[6,2,3]]");
    assertThat(table.rows("select count(distinct $segmentName), count(*) from THE_TABLE"))
        .isEqualTo("[[1,4]]");
  }

  @Test
  void aBoundInsideTheLastStepIsRefusedThoughNoStoredTimeMeetsIt() throws IOException {
    rollUp(KEPT_HOURLY);
    String sql = "select count(*) from THE_TABLE where ts >= '2023-05-08 10:15'";

    assertThat(refusal(sql))
        .contains("begin at 2023-05-08T11:00:00Z", "ts >= '2023-05-08 10:00:00'");

    JsonNode aligned = ask(sql, "alignTimeBounds=true");
    assertThat(aligned.at("/resultTable/rows").toString()).isEqualTo("[[4]]");
    assertThat(aligned.path("notes").toString()).contains("2023-05-08T10:00:00Z");

    table.setLevels(KEPT_HOURLY + ", 'alignTimeBounds': 'true'");
    assertThat(ask(sql, "").path("notes")).isEqualTo(aligned.path("notes"));
  }

  @Test
  void rowsFromBeforeASwitchAnswerOnlyWhatTheyKept() throws IOException {
    rollUp(HOURLY);
    assertThat(table.rows("select count(*) from THE_TABLE")).isEqualTo("[[2]]");

    table.setLevels(KEPT_HOURLY);
    table.loadOn(NEXT_DAY, "10:05,7,2", "10:10,7,4");
    table.load("10:40,7,10");
    table.merge();

    assertThat(table.rows("select sum(v) from THE_TABLE")).isEqualTo("[[25]]");
    assertThat(refusal("select count(*) from THE_TABLE")).contains("the number of loaded rows");
    assertThat(refusal("select max(v) from THE_TABLE")).contains("the maximum of v");
    assertThat(table.rows(TOTALS + " where ts >= '" + NEXT_DAY + "'")).isEqualTo("[[2,2,6,2,4]]");
    assertThat(table.rows("select * from THE_TABLE order by ts, \"user\" limit 1"))
        .endsWith("7,16,null,null,null]]");
  }

  @Test
  void aMergeWhileTheSwitchIsOffLosesTheAnswersForGood() throws IOException {
    rollUp(KEPT_HOURLY);
    table.setLevels(HOURLY);
    table.load("10:40,7,10");
    table.merge();

    table.setLevels(KEPT_HOURLY);

    assertThat(refusal(TOTALS)).contains("has not kept");
  }

  @Test
  void aPurgeTakesItsRowsOutOfEveryAnswer() throws IOException {
    rollUp(KEPT_HOURLY + ", 'percentiles': 'v'");

    table.cuvee().ok("purge", table.name(), "--where", "\"user\" = 8", "--yes", "--wait");

    assertThat(table.rows(TOTALS)).isEqualTo("[[3,2,6,1,5]]");
    assertThat(table.rows("select approx_quantile(v, [0.1, 0.9]) from THE_TABLE"))
        .isEqualTo("[[[1,5]]]");
    assertThat(table.cuvee().refused("purge", table.name(), "--where", "v > 5", "--yes", "--wait"))
        .contains("single values of the metric 'v'");
    assertThat(table.rows(TOTALS)).isEqualTo("[[3,2,6,1,5]]");
  }

  @Test
  void aCompactionKeepsThemToo() throws IOException {
    table.create("INT", "LONG", KEEP + ", 'distinct': 'user'");
    table.load("10:05,7,1", "10:10,7,5", "10:20,7,", "11:30,8,3");

    table.compact("'granularitySpec': {'queryGranularity': 'minute', 'rollup': false}");
    assertThat(table.rows("select median(v), count(distinct \"user\") from THE_TABLE"))
        .isEqualTo("[[3,2]]");
    assertThat(refusal("select max(ts) from THE_TABLE")).contains("finer than");

    table.compact(MetricTable.HOURLY);
    table.load("10:40,9,10");
    table.compact("'granularitySpec': {'rollup': false}");
    table.compact("'granularitySpec': {'queryGranularity': 'day', 'rollup': true}");

    assertThat(table.rows(TOTALS)).isEqualTo("[[5,4,19,1,10]]");
    assertThat(table.rows("select approx_count_distinct(\"user\") from THE_TABLE"))
        .isEqualTo("[[3]]");
    assertThat(refusal("select count(distinct \"user\") from THE_TABLE"))
        .contains("approx_count_distinct");
  }

  @Test
  void aSketchThatIsAskedForLaterAnswersOnlyForLaterRows() throws IOException {
    rollUp(KEPT_HOURLY);
    String median = "select approx_quantile(v, 0.5) from THE_TABLE";
    assertThat(refusal(median)).contains("--percentiles v");

    table.setLevels(KEPT_HOURLY + ", 'percentiles': 'v', 'distinct': 'user'");
    table.loadOn(NEXT_DAY, "10:05,9,2", "10:10,7,4", "10:11,7,9");
    table.merge();

    assertThat(refusal(median)).contains("the percentiles of v");
    assertThat(table.rows(median + " where ts >= '" + NEXT_DAY + "'")).isEqualTo("[[4]]");
    assertThat(refusal("select median(v) from THE_TABLE where ts >= '" + NEXT_DAY + "'"))
        .contains("approx_quantile(v, 0.5)");
    assertThat(table.rows("select approx_count_distinct(\"user\"), count(*) from THE_TABLE"))
        .isEqualTo("[[3,7]]");
  }

  @Test
  void theDefaultOfALaterMetricIsNotCountedOncePerStoredRow() throws IOException {
    rollUp(KEPT_HOURLY);
    ControllerClient rest = new ControllerClient(CLUSTER.url());
    JsonNode schema = rest.get("/schemas/" + table.name());
    ((ArrayNode) schema.get("metricFieldSpecs"))
        .addObject()
        .put("name", "w")
        .put("dataType", "LONG")
        .put("defaultNullValue", 2);
    rest.put("/schemas/" + table.name(), schema);
    assertThat(refusal("select sum(w) from THE_TABLE")).contains("the sum of w");

    table.load("10:40,7,10");
    table.merge();

    assertThat(refusal("select sum(w) from THE_TABLE")).contains("the sum of w");
    assertThat(table.rows(TOTALS)).isEqualTo("[[5,4,19,1,10]]");
  }

  @Test
  void aWidenedMetricKeepsItsHelpers() throws IOException {
    rollUp(KEPT_HOURLY);
    table.editSchema("/metricFieldSpecs/0", "dataType", "DOUBLE");
    table.load("10:40,7,0.5");
    table.merge();

    assertThat(table.rows(TOTALS)).isEqualTo("[[5,4,9.5,0.5,5]]");
  }

  @Test
  void aSegmentTakesItsAnswersToAnotherTable() throws IOException {
    rollUp(KEPT_HOURLY + ", 'percentiles': 'v', 'distinct': 'user'");
    MetricTable other = new MetricTable(CLUSTER.url(), folder, "t" + tables++);
    other.create("INT", "LONG", KEEP + ", 'distinct': 'user'");

    other.upload(table.segmentFile());

    assertThat(other.rows(TOTALS)).isEqualTo("[[4,3,9,1,5]]");
    assertThat(other.rows("select approx_count_distinct(\"user\") from THE_TABLE"))
        .isEqualTo("[[2]]");
  }

  @Test
  void aSketchOfTheWrongKindOfColumnIsRefused() throws IOException {
    table.create("INT", "LONG", "");

    assertThatThrownBy(() -> table.setLevels(KEPT_HOURLY + ", 'percentiles': 'user'"))
        .hasMessageContaining("not a metric");
    assertThatThrownBy(() -> table.setLevels(KEPT_HOURLY + ", 'distinct': 'v'"))
        .hasMessageContaining("not a single-value dimension");
    assertThatThrownBy(() -> table.setLevels(HOURLY + ", 'distinct': 'user'"))
        .hasMessageContaining("needs keepAnswers");
  }

  private String refusal(String sql) throws IOException {
    JsonNode answer = ask(sql, "");
    assertThat(answer.at("/exceptions/0/errorCode").asInt()).as("%s", answer).isEqualTo(700);
    return answer.at("/exceptions/0/message").asText();
  }

  private JsonNode ask(String sql, String options) throws IOException {
    return new ControllerClient(CLUSTER.url())
        .post(
            "/sql",
            JsonNodeFactory.instance
                .objectNode()
                .put("sql", sql.replace("THE_TABLE", table.name()))
                .put("queryOptions", options));
  }
}
