package dev.cuvee.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The steps of docs/tutorial.md against one controller, each with what it must lead to. */
final class Tutorial {
  private static final String EXAMPLE = "examples/page-views/";
  private static final String HOURLY_ROWS =
      "[['2024-05-06 09:00:00.0','/home',29,420],['2024-05-06 09:00:00.0','/pricing',8,240],"
          + "['2024-05-06 10:00:00.0','/docs',10,130],['2024-05-06 10:00:00.0','/home',13,310]]";

  private final Launcher cuvee;
  private final String url;
  private final ControllerClient rest;

  Tutorial(Launcher cuvee, String url) {
    this.cuvee = cuvee;
    this.url = url;
    rest = new ControllerClient(url);
  }

  void runAll() throws Exception {
    addTable();
    load();
    checkLoaded();
    merge();
    checkMerged();
    cleanUp();
  }

  void addTable() throws Exception {
    cuvee
        .run(
            "AddTable",
            "-schemaFile",
            EXAMPLE + "schema.json",
            "-tableConfigFile",
            EXAMPLE + "table.json",
            "--controller",
            url,
            "-exec")
        .succeeds();
  }

  void load() throws Exception {
    cuvee
        .run(
            "LaunchDataIngestionJob", "-jobSpecFile", EXAMPLE + "job-spec.yml", "--controller", url)
        .succeeds();
  }

  void upload(String csv) throws IOException {
    String path =
        "/ingestFromFile?tableNameWithType=pageViews_OFFLINE&batchConfigMapStr="
            + ControllerClient.encode("{\"inputFormat\": \"csv\"}");
    rest.send("POST", path, "text/csv", body -> body.write(csv.getBytes(UTF_8)));
  }

  void checkLoaded() throws IOException {
    assertThat(segments())
        .containsExactly(
            "pageViews_OFFLINE_1714986300000_1714992000000_0",
            "pageViews_OFFLINE_1714986900000_1714992900000_1");
    assertThat(rows("select count(*), sum(views), min(viewedAt) from pageViews"))
        .isEqualTo("[[10,60,'2024-05-06 09:05:00.0']]");
  }

  void merge() throws IOException {
    String task =
        rest.post("/tasks/schedule?taskType=MergeRollupTask&tableName=pageViews_OFFLINE")
            .path("MergeRollupTask")
            .asText();
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(() -> rest.get("/tasks/task/" + task + "/state").asText(), "COMPLETED"::equals);
  }

  void checkMerged() throws IOException {
    assertThat(segments()).hasSize(3);
    checkHourlyRows();
  }

  void runRetention() throws IOException {
    rest.get("/periodictask/run?taskname=RetentionManager");
  }

  void cleanUp() throws IOException {
    runRetention();
    assertThat(segments()).hasSize(1);
    assertThat(segments().get(0)).matches("merged_1day_.*_pageViews_1714986000000_1714989600000_0");
    assertThat(rows("select distinct $segmentName from pageViews"))
        .isEqualTo("[['" + segments().get(0) + "']]");
    checkHourlyRows();
  }

  private void checkHourlyRows() throws IOException {
    assertThat(rows("select viewedAt, page, views, slowestMs from pageViews order by 1, 2"))
        .isEqualTo(HOURLY_ROWS);
  }

  private List<String> segments() throws IOException {
    return rest.get("/segments/pageViews?type=OFFLINE")
        .at("/0/OFFLINE")
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  String rows(String sql) throws IOException {
    JsonNode answer = rest.post("/sql", JsonNodeFactory.instance.objectNode().put("sql", sql));
    assertThat(answer.path("exceptions")).isEmpty();
    return answer.at("/resultTable/rows").toString().replace('"', '\'');
  }
}
