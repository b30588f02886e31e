package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What {@code preview}, {@code table health} and {@code sql} say of a rollup's answers. */
class AnswersCommandsTest {
  private static final String TASK = "/offline/task/taskTypeConfigsMap/MergeRollupTask";

  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster(Map::of);

  private final Shell cuvee = new Shell("--controller", CLUSTER.url());
  private final ControllerClient rest = new ControllerClient(CLUSTER.url());
  @TempDir Path folder;
  private String table;
  private Path march;

  @BeforeEach
  void writeRows(TestInfo test) throws IOException {
    table = test.getTestMethod().orElseThrow().getName();
    march = rows("2024-03-01");
  }

  @Test
  void thePreviewTellsWhatALadderAnswers() throws IOException {
    cuvee.ok(
        "table", "create", table, "--from", march, "--rollup=5m@7d,1h@90d", "--percentiles=ms");
    cuvee.ok("ingest", table, march);
    JsonNode questions = cuvee.json("preview", table).path("questions");
    assertThat(questions.path("answered").toString())
        .contains("count(*)", "min and max of ms", "approx_quantile of ms", "steps of 5m or 1h");
    assertThat(questions.path("refused").toString())
        .contains("an exact median", "on a metric: ms")
        .doesNotContain("rolled up before");
    assertThat(questions.path("changed")).isEmpty();

    cuvee.ok("schedule", table, "--wait");
    assertThat(row("count(*), avg(ms), min(ms), approx_quantile(ms, 0.5)"))
        .isEqualTo("[3,30.0,10,20]");
    assertThat(cuvee.refused("sql", "select median(ms) from " + table)).contains("Raw rows");
    assertThat(cuvee.json("table", "health", table).path("addedKeys")).isEmpty();
  }

  @Test
  void aMovedBoundIsNoted() throws IOException {
    cuvee.ok("table", "create", table, "--from", march, "--rollup=1h");
    cuvee.ok("ingest", table, march);
    cuvee.ok("schedule", table, "--wait");
    String sql = "select sum(ms) from " + table + " where ts >= '2024-03-01 10:30'";
    assertThat(cuvee.refused("sql", sql)).contains("lies inside");
    assertThat(cuvee.ok("sql", "--align-time-bounds", sql)).contains("90").doesNotContain("Note");
    assertThat(cuvee.err).contains("Note:", "moved to 2024-03-01T10:00:00Z");
    assertThat(
            rest.get("/sql?queryOptions=alignTimeBounds%3Dtrue&sql=" + ControllerClient.encode(sql))
                .path("notes"))
        .hasSize(1);
  }

  @Test
  void healthSwitchesATableThatChangesAnswers() throws IOException {
    createWithKeepAnswers("");
    cuvee.ok("ingest", table, march);
    assertThat(cuvee.ok("preview", table))
        .containsSubsequence("Still answered", "sum(ms)", "Answered differently", "count(*)")
        .doesNotContain("Refused");
    cuvee.ok("schedule", table, "--wait");
    assertThat(row("count(*)")).isEqualTo("[1]");

    JsonNode health = cuvee.json("table", "health", table);
    assertThat(health.path("addedKeys").toString()).isEqualTo("{\"keepAnswers\":\"true\"}");
    assertThat(health.path("healthy").asBoolean()).isTrue();
    cuvee.ok("table", "health", table, "--apply");
    assertThat(cuvee.ok("table", "health", table)).contains("Nothing needs mending");
    assertThat(row("sum(ms)")).isEqualTo("[90]");
    cuvee.refused("sql", "select count(*) from " + table);

    // April's rows keep everything, and those that join March's only what March's have.
    cuvee.ok("ingest", table, rows("2024-04-01"), rows("2024-03-02"));
    assertThat(cuvee.ok("preview", table))
        .containsPattern("rolled up before .*count\\(\\*\\).*max\\(ms\\)");
    cuvee.ok("schedule", table, "--wait");
    String count = "select count(*) from " + table + " where ts >= ";
    assertThat(cuvee.json("sql", count + "'2024-04-01'").at("/resultTable/rows/0/0").asInt())
        .isEqualTo(3);
    cuvee.refused("sql", count + "'2024-03-02'");
  }

  @Test
  void anOwnerWhoDeclinedIsNotAskedAgain() throws IOException {
    createWithKeepAnswers("false");
    assertThat(cuvee.json("table", "health", table).path("addedKeys")).isEmpty();
  }

  private void createWithKeepAnswers(String value) throws IOException {
    JsonNode configs =
        cuvee.json("table", "create", table, "--from", march, "--rollup=1h", "--dry-run");
    if (value.isEmpty()) {
      configs.withObject(TASK).remove("keepAnswers");
    } else {
      configs.withObject(TASK).put("keepAnswers", value);
    }
    rest.post("/tableConfigs", configs);
  }

  private Path rows(String day) throws IOException {
    return Shell.write(
        folder.resolve(day + ".csv"),
        "ts,shop,ms",
        day + " 10:01,a,10",
        day + " 10:02,a,20",
        day + " 10:40,a,60");
  }

  private String row(String columns) throws IOException {
    return cuvee
        .json("sql", "select " + columns + " from " + table)
        .at("/resultTable/rows/0")
        .toString();
  }
}
