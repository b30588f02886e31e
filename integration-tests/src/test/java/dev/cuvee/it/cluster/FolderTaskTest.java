package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.controller.state.deepstore.S3Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** SegmentGenerationAndPushTask on folders that keep growing, on disk and in S3. */
class FolderTaskTest {
  @TempDir static Path base;
  private static S3Server s3;

  @RegisterExtension
  static final SharedCluster CLUSTER = new SharedCluster(FolderTaskTest::settings);

  private final Shell cuvee = new Shell("--controller", CLUSTER.url());
  private final ControllerClient rest = new ControllerClient(CLUSTER.url());
  private String table;
  private Path folder;

  private static Map<String, String> settings() {
    try {
      s3 = new S3Server(base.resolve("s3"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<String, String> settings = S3Server.settings(s3.port);
    settings.put("controller.ingestion.allowedS3Uris", "s3://bucket/in");
    settings.put("minion.ingestion.allowedDirs", base + "/in");
    return settings;
  }

  @AfterAll
  static void stopS3() {
    s3.close();
  }

  @BeforeEach
  void createTheTable(TestInfo test) throws IOException {
    table = test.getTestMethod().orElseThrow().getName();
    folder = base.resolve("in").resolve(table);
    Path sample = Shell.write(base.resolve(table + ".csv"), "ts,town,n", "2024-05-01 10:00,Lyon,1");
    cuvee.ok("table", "create", table, "--from", sample, "--metric", "n");
  }

  @Test
  void loadedFilesAreNotOpenedAgain() throws IOException {
    Path byTask = sale("a.csv", 1, 1);
    Path byCommand = sale("b.csv", 1, 2);
    Path empty = Shell.write(folder.resolve("c.csv"), "ts,n");
    cuvee.ok("ingest", table, byCommand);
    assertThat(load()).contains("1 added, 0 replaced, 1 unchanged");
    cuvee.ok("schedule", table, "--wait");

    for (Path file : List.of(byTask, byCommand, empty)) {
      spoilUnseen(file);
    }
    sale("d.csv", 2, 4);
    assertThat(load()).contains("1 added, 0 replaced, 3 unchanged").doesNotContain("left");
    assertThat(total()).isEqualTo(7);
  }

  @Test
  void anExpiredFileIsNotOpenedAgainUntilItCounts() throws IOException {
    Path old = sale("old.csv", 1, 1);
    load();
    keepRowsFor(30);
    rest.get("/periodictask/run?taskname=RetentionManager");
    assertThat(load()).contains("1 expired");

    spoilUnseen(old);
    assertThat(load()).contains("0 added, 0 replaced, 1 unchanged");
    keepRowsFor(100_000);
    assertThat(load()).contains("old.csv");
  }

  @Test
  void aChangedFileOrANewSettingIsReadAgain() throws IOException {
    sale("a.csv", 1, 1);
    Shell.write(folder.resolve("b.csv"), "ts,town,n", "2024-05-02 10:00,none,2");
    load();
    sale("a.csv", 1, 10);
    assertThat(load()).contains("0 added, 1 replaced, 1 unchanged");
    assertThat(load(folder, "recordReader.prop.nullStringValue", "none"))
        .contains("0 added, 1 replaced, 1 unchanged");
    assertThat(total()).isEqualTo(12);
  }

  @Test
  void aHalfWrittenFileIsLeftForTheNextRun() throws IOException {
    sale("a.csv", 1, 1);
    Path half = Shell.write(folder.resolve("b.json"), "{\"ts\": \"2024-05-02\", \"n\"");
    sale("c.csv", 3, 4);
    assertThat(load()).contains("2 added", "left for the next run: 1", "b.json", "cut short");

    Shell.write(half, "{\"ts\": \"2024-05-02\", \"n\": 2}");
    assertThat(load()).contains("1 added, 0 replaced, 2 unchanged");
    assertThat(total()).isEqualTo(7);
  }

  @Test
  void aCorrectionOfMergedRowsDoesNotHoldUpNewFiles() throws IOException {
    sale("a.csv", 1, 1);
    sale("b.csv", 1, 2);
    load();
    cuvee.ok("schedule", table, "--wait");
    sale("a.csv", 1, 100);
    sale("c.csv", 2, 4);

    assertThat(load()).contains("1 added", "left for the next run: 1", "a.csv has changed");
    assertThat(total()).isEqualTo(7);
  }

  @Test
  void aLargeFolderTakesSeveralSubtasksOfOneTask() throws IOException {
    Shell.write(folder.resolve("0.csv"), "not data");
    for (int file = 1; file <= 4; file++) {
      sale(file + ".csv", 1, 1);
    }

    assertThat(load(folder, "maxFilesPerSubtask", "2").lines())
        .satisfiesExactly(
            first -> assertThat(first).contains("1 added", "0.csv"),
            second -> assertThat(second).contains("2 added"),
            third -> assertThat(third).contains("1 added"));
    assertThat(total()).isEqualTo(4);
  }

  @Test
  void aRenamedFileIsKnownAndACopyIsNew() throws IOException {
    Path first = sale("a.csv", 1, 1);
    load();
    Path copy = Files.copy(first, folder.resolve("b.csv"));
    assertThat(load()).contains("1 added, 0 replaced, 1 unchanged");
    Files.move(copy, folder.resolve("c.csv"));
    assertThat(load()).contains("0 added", "COMPLETED");
    assertThat(load()).contains("0 added, 0 replaced, 2 unchanged");
    assertThat(total()).isEqualTo(2);
  }

  /** The second file is named as the target of a replacement that was given up. */
  @Test
  void aRefusedCommitRecordsNoFileAsLoaded() throws IOException {
    sale("a.csv", 1, 1);
    Path second = sale("b.csv", 2, 2);
    String replacing = "/segments/" + table + "/%sReplaceSegments?type=OFFLINE";
    JsonNode swap = new ObjectMapper().readTree("{\"segmentsFrom\": [], \"segmentsTo\": [\"b\"]}");
    String id =
        rest.post(replacing.formatted("start"), swap).path("segmentLineageEntryId").asText();
    rest.post(replacing.formatted("revert") + "&forceRevert=true&segmentLineageEntryId=" + id);
    String[] namedByFile = {
      "segmentNameGenerator.type", "inputFile",
      "segmentNameGenerator.configs.file.path.pattern", ".*/(\\w+)\\.csv",
      "segmentNameGenerator.configs.segment.name.template", "${filePathPattern:\\1}"
    };
    assertThat(load(folder, namedByFile)).contains("TASK_ERROR");

    Files.delete(second);
    assertThat(load(folder, namedByFile)).contains("1 added");
    assertThat(total()).isEqualTo(1);
  }

  @Test
  void partitionsLeftoversAndLakeTablesCountOnDiskAndInS3() throws IOException {
    Map<Path, Object> places =
        Map.of(folder, folder, s3.bucket.resolve("in/sales"), "s3://bucket/in/sales/");
    int day = 0;
    for (Map.Entry<Path, Object> place : places.entrySet()) {
      folder = place.getKey();
      Path loaded = sale("town=Le Mans/part.csv", ++day, 1);
      sale("town=a%2Fb+c/part.csv", day, 1);
      sale("_temporary/0/part.csv", day, 100);
      Shell.write(folder.resolve("town=Lyon/half.json"), "{\"ts\": ");
      assertThat(load(place.getValue()))
          .contains("2 added", "left for the next run: 1", "half.json");
      spoilUnseen(loaded);
      assertThat(load(place.getValue())).contains("2 unchanged", "left for the next run: 1");

      Shell.write(folder.resolve("lake/_delta_log/0.json"), "{}");
      sale("lake/data/part.csv", day, 100);
      assertThat(load(place.getValue())).contains("TASK_ERROR", "Delta table");
      assertThat(load(place.getValue().toString().replaceAll("/$", "") + "/lake/data"))
          .contains("TASK_ERROR", "Delta table");
    }
    assertThat(rows("town, sum(n) from %s group by 1 order by 1").toString())
        .isEqualTo("[[\"Le Mans\",2],[\"a/b+c\",2]]");
  }

  @Test
  void onlyTheAllowedS3FoldersAreRead() throws IOException {
    folder = s3.bucket.resolve("internal");
    sale("a.csv", 1, 1);
    for (String uri :
        List.of("s3://bucket/internal", "s3://bucket/in/../internal", "s3://bucket")) {
      assertThat(load(uri)).contains("TASK_ERROR", "controller.ingestion.allowedS3Uris");
    }
  }

  /** Makes the file unreadable as data, and keeps what a listing shows of it. */
  private static void spoilUnseen(Path file) throws IOException {
    FileTime written = Files.getLastModifiedTime(file);
    Files.writeString(file, "?".repeat((int) Files.size(file)));
    Files.setLastModifiedTime(file, written);
  }

  private Path sale(String name, int day, int count) throws IOException {
    return Shell.write(folder.resolve(name), "ts,n", "2024-05-0%d 10:00,%d".formatted(day, count));
  }

  private void keepRowsFor(int days) throws IOException {
    ObjectNode configs = rest.get("/tableConfigs/" + table).deepCopy();
    configs
        .withObject("/offline/segmentsConfig")
        .put("retentionTimeUnit", "DAYS")
        .put("retentionTimeValue", String.valueOf(days));
    rest.put("/tableConfigs/" + table, configs);
  }

  private String load() throws IOException {
    return load(folder);
  }

  /** Runs the task, and returns a line with the state and the outcome of each subtask. */
  private String load(Object input, String... keysAndValues) throws IOException {
    ObjectNode request =
        JsonNodeFactory.instance
            .objectNode()
            .put("taskType", "SegmentGenerationAndPushTask")
            .put("tableName", table);
    ObjectNode configs = request.putObject("taskConfigs").put("inputDirURI", input.toString());
    for (int i = 0; i < keysAndValues.length; i += 2) {
      configs.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    String task = rest.post("/tasks/execute", request).path(table + "_OFFLINE").asText();
    JsonNode debug =
        await()
            .pollInterval(Duration.ofMillis(10))
            .until(
                () -> rest.get("/tasks/task/" + task + "/debug?verbosity=1"),
                view -> view.path("taskState").asText().matches("COMPLETED|FAILED"));
    return String.join(
        "\n",
        debug
            .path("subtaskInfos")
            .valueStream()
            .map(subtask -> subtask.path("state").asText() + " " + subtask.path("info").asText())
            .toList());
  }

  private long total() throws IOException {
    return rows("sum(n) from %s").at("/0/0").asLong();
  }

  private JsonNode rows(String query) throws IOException {
    return cuvee.json("sql", "select " + query.formatted(table)).at("/resultTable/rows");
  }
}
