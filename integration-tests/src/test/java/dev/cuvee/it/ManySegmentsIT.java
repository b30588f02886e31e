package dev.cuvee.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A backlog of one-row segments. {@code -Dsegments=100000} runs it at full size. */
@Tag("long")
class ManySegmentsIT {
  private static final int SEGMENTS = Integer.getInteger("segments", 1_000);
  private static final int HOURS = 10;
  private static final long START_MS = 1_709_251_200_000L;
  private static final String SCHEMA =
      """
      {"schemaName": "%s", "metricFieldSpecs": [{"name": "n", "dataType": "LONG"}],
       "dateTimeFieldSpecs": [{"name": "ts", "dataType": "TIMESTAMP"}]}
      """;
  private static final String TABLE =
      """
      {"tableName": "%s", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "ts"},
       "task": {"taskTypeConfigsMap": {"MergeRollupTask":
         {"hour.mergeType": "concat", "hour.bucketTimePeriod": "1h"}}}}
      """;

  private ControllerClient rest;
  private int otherRows;

  @Test
  void tinySegmentsAreRegisteredAndMergedWhileASecondTableKeepsLoading(@TempDir Path folder)
      throws Exception {
    Path files = Files.createDirectory(folder.resolve("files"));
    for (int n = 0; n < SEGMENTS; n++) {
      Files.writeString(files.resolve(n + ".csv"), csv(n));
    }
    try (Launcher cuvee = new Launcher(folder)) {
      Map<String, String> heap = Map.of("CUVEE_JAVA_OPTS", "-Xmx2g");
      String url =
          cuvee.runWith(heap, "start", "--port", 0, "--data-dir", folder.resolve("data")).address();
      rest = new ControllerClient(url);
      for (String table : new String[] {"tiny", "other"}) {
        post("/schemas", SCHEMA.formatted(table));
        post("/tables", TABLE.formatted(table));
      }

      CuveeProcess job = cuvee.run("ingest", "tiny", files, "--controller", url);
      loadOtherTableUntil(() -> !job.process().isAlive());
      job.succeeds();
      assertThat(liveSegments()).isEqualTo(SEGMENTS);

      String task =
          rest.post("/tasks/schedule?taskType=MergeRollupTask&tableName=tiny")
              .required("MergeRollupTask")
              .asText();
      String state = "/tasks/task/" + task + "/state";
      loadOtherTableUntil(() -> !rest.get(state).asText().matches("NOT_STARTED|IN_PROGRESS"));
      assertThat(rest.get(state).asText()).isEqualTo("COMPLETED");
      assertThat(liveSegments()).isEqualTo(HOURS);

      Tutorial sql = new Tutorial(cuvee, url);
      String totals = "select count(*), count(distinct n), max(n) + 1 from ";
      assertThat(sql.rows(totals + "tiny")).isEqualTo("[[%1$d,%1$d,%1$d]]", SEGMENTS);
      assertThat(sql.rows(totals + "other")).isEqualTo("[[%1$d,%1$d,%1$d]]", otherRows);
    }
  }

  private void loadOtherTableUntil(Callable<Boolean> done) {
    await()
        .atMost(Duration.ofMinutes(10))
        .until(
            () -> {
              post("/ingestFromFile?tableNameWithType=other_OFFLINE", csv(otherRows++));
              return done.call();
            });
  }

  private int liveSegments() throws IOException {
    return rest.get("/tables/tiny/snapshot").path("segments").size();
  }

  private static String csv(int n) {
    return "ts,n\n" + (START_MS + Duration.ofHours(n % HOURS).toMillis() + n) + "," + n;
  }

  private void post(String path, String text) throws IOException {
    rest.send("POST", path, "text/plain", body -> body.write(text.getBytes(UTF_8)));
  }
}
