package dev.cuvee.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.TableSize;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The client commands, against a real cluster. */
class ClientCommandsTest {
  private static final String LOAD = "SegmentGenerationAndPushTask";
  @TempDir static Path base;

  @RegisterExtension
  static final SharedCluster CLUSTER =
      new SharedCluster(() -> Map.of("minion.ingestion.allowedDirs", base + "/allowed"));

  private final Shell cuvee = new Shell("--controller", CLUSTER.url());
  private final ControllerClient rest = new ControllerClient(CLUSTER.url());
  private String table;
  private Path folder;

  @BeforeEach
  void writeTwoDays(TestInfo test) throws IOException {
    table = test.getTestMethod().orElseThrow().getName();
    folder = base.resolve("allowed").resolve(table);
    csv(folder.resolve("a.csv"), "2024-03-01 10:00,007,1", "2024-03-01 10:00,007,2");
    csv(folder.resolve("b.csv"), "2024-03-01 15:30,008,4");
    csv(folder.resolve("c.csv"), "2024-03-02 09:00,007,8");
  }

  @Test
  void threeCommandsCompactAFolderAndKeepEveryRow() throws IOException {
    assertThat(create()).contains("time column", "keep every row");
    assertThat(cuvee.ok("ingest", table, folder, folder.resolve("a.csv"))).contains("3 added");
    assertThat(cuvee.ok("schedule", table, "--wait")).contains("After   segments: 1, rows: 4");
    assertThat(
            cuvee
                .ok("sql", "select shop, sum(n) as total from " + table + " group by 1 order by 1")
                .lines())
        .containsExactly("shop  total", "007      11", "008       4");
    assertThat(cuvee.ok("schedule", table, "--wait")).contains("Nothing is due");
    assertThat(cuvee.json("ingest", table, folder).findValuesAsText("outcome"))
        .containsExactly("unchanged", "unchanged", "unchanged");
    assertThat(cuvee.ok("table", "list")).containsPattern(table + " +1 +4 ");
    assertThat(cuvee.ok("table", "show", table)).contains("daily.bucketTimePeriod", "rows: 4");
    assertThat(cuvee.refused("table", "create", table, "--from", folder)).contains("exists");
    assertThat(cuvee.refused("sql", "select nothing from " + table)).contains("nothing");
    assertThat(cuvee.refused("table", "delete", table)).contains("--yes");
    cuvee.ok("table", "delete", table, "--yes");
    assertThat(cuvee.ok("table", "list")).doesNotContain(table);
  }

  @Test
  void oneBadFileLoadsNothing() throws IOException {
    create();
    csv(folder.resolve("d.csv"), "03/04/2024 10:00,007,1");
    assertThat(cuvee.refused("ingest", table, folder)).contains("d.csv", "--time-pattern");
    assertThat(TableSize.of(rest, table).rows()).isZero();
  }

  @Test
  void theTableRemembersHowItsFilesAreSpelt() throws IOException {
    Path file = Shell.write(folder.resolve("eu.txt"), "when;n", "03/04/2024;1,500");
    cuvee.ok(
        "table",
        "create",
        table,
        "--from",
        file,
        "--time-pattern",
        "dd/MM/yyyy",
        "--decimal-separator",
        ",",
        "--set",
        "delimiter=;");
    cuvee.ok("ingest", table, file);
    upload("when;n\n05/04/2024;2,250", "csv");
    upload("{\"when\": \"06/04/2024\", \"n\": 3.75}", "json");
    assertThat(cuvee.ok("sql", "select * from " + table))
        .contains("2024-04-03", "1.5", "2024-04-05", "2.25", "2024-04-06", "3.75");
  }

  private void upload(String content, String format) throws IOException {
    String path =
        "/ingestFromFile?tableNameWithType=%s&batchConfigMapStr=%s"
            .formatted(table, ControllerClient.encode("{\"inputFormat\": \"" + format + "\"}"));
    rest.send("POST", path, "text/plain", body -> body.write(content.getBytes(UTF_8)));
  }

  @Test
  void theConflictNamesACommandThatReplacesAMergedDay() throws IOException {
    create("--bucket", "1d");
    cuvee.ok("ingest", table, folder);
    cuvee.ok("schedule", table, "--wait");
    Path a = csv(folder.resolve("a.csv"), "2024-03-01 10:00,007,16");
    String day = "2024-03-01/2024-03-02";
    assertThat(cuvee.refused("ingest", table, a))
        .contains("2 files", "cuvee ingest " + table + " FILE... --replace " + day);
    assertThat(cuvee.refused("ingest", table, a, "--replace", "2024-03-01/2024-03-01T12:00"))
        .contains("--replace " + day);
    assertThat(cuvee.refused("ingest", table, folder, "--replace", day)).contains("c.csv");
    assertThat(cuvee.refused("ingest", table, a, "--replace", "2024-03-02/2024-03-01"))
        .contains("not an interval");
    assertThat(total()).isEqualTo(15);

    assertThat(cuvee.ok("ingest", table, a, folder.resolve("b.csv"), "--replace", day))
        .contains("3 rows went and 2 came");
    assertThat(total()).isEqualTo(28);
    assertThat(cuvee.ok("ingest", table, folder)).contains("3 unchanged");
    csv(a, "2024-03-01 10:00,007,32");
    assertThat(cuvee.ok("ingest", table, folder)).contains("1 replaced");
    assertThat(total()).isEqualTo(44);
  }

  @Test
  void aRerunDoesNotBringReplacedRowsBack() throws IOException {
    create();
    cuvee.ok("ingest", table, folder);
    Path fix = csv(base.resolve("fix.csv"), "2024-03-01 11:00,009,16");
    cuvee.ok("ingest", table, fix, "--replace", "2024-03-01/2024-03-02");
    assertThat(cuvee.ok("ingest", table, folder)).contains("3 unchanged", "replaced by others");
    assertThat(total()).isEqualTo(24);
  }

  @Test
  void aRolledUpRowIsNotTakenForOneOfItsRoundedTime() throws IOException {
    create("--rollup", "1d", "--bucket", "1d");
    cuvee.ok("ingest", table, folder);
    assertThat(cuvee.ok("schedule", table, "--wait")).contains("After   segments: 2, rows: 3");
    assertThat(
            cuvee.refused(
                "ingest",
                table,
                folder.resolve("a.csv"),
                "--replace",
                "2024-03-01/2024-03-01T12:00"))
        .contains("--replace 2024-03-01/2024-03-02");
    assertThat(total()).isEqualTo(15);
  }

  @Test
  void minionsLoadEachFileOfAFolderOnce() throws IOException {
    create();
    ObjectNode configs = rest.get("/tableConfigs/" + table).deepCopy();
    configs.withObject("/offline/task/taskTypeConfigsMap/" + LOAD);
    assertThatThrownBy(() -> rest.put("/tableConfigs/" + table, configs))
        .hasMessageContaining("batchConfigMaps");
    configs
        .withArray("/offline/ingestionConfig/batchIngestionConfig/batchConfigMaps")
        .addObject()
        .put("inputDirURI", folder.toUri().toString())
        .put("includeFileNamePattern", "glob:**/*.csv")
        .put("input.fs.className", "any.LocalFs");
    rest.put("/tableConfigs/" + table, configs);
    Shell.write(folder.resolve("notes.txt"), "not data");
    assertThat(cuvee.ok("schedule", table, "--type", LOAD, "--wait")).contains("3 added");
    cuvee.ok("schedule", table, "--wait");
    rest.get("/periodictask/run?taskname=RetentionManager");

    csv(folder.resolve("d.csv"), "2024-03-03 09:00,007,16");
    Path bad = csv(folder.resolve("e.csv"), "2024-03-04 09:00,007,many");
    assertThat(cuvee.ok("schedule", table, "--type", LOAD, "--wait"))
        .contains("1 added, 0 replaced, 3 unchanged", "e.csv", "line 2");

    Files.delete(bad);
    assertThat(cuvee.ok("schedule", table, "--type", LOAD, "--wait"))
        .contains("0 added, 0 replaced, 4 unchanged");
    assertThat(cuvee.ok("ingest", table, folder.resolve("d.csv"))).contains("1 unchanged");
    assertThat(total()).isEqualTo(31);
  }

  @Test
  void minionsReadOnlyTheAllowedFolders() throws IOException {
    create();
    Path outside = csv(base.resolve("allowed-not/x.csv"), "2024-03-05 09:00,007,64");
    Path outsideFolder = base.resolve("allowed-not");
    for (Path path :
        List.of(outsideFolder, folder.resolve("../../allowed-not"), base.resolve("missing"))) {
      assertThat(execute(path)).contains("FAILED", "minion.ingestion.allowedDirs");
    }
    for (Path target : List.of(outside, outsideFolder)) {
      Path link = Files.createSymbolicLink(folder.resolve("link"), target);
      assertThat(execute(folder)).contains("FAILED", "allowedDirs").doesNotContain("x.csv");
      Files.delete(link);
    }
    assertThat(TableSize.of(rest, table).rows()).isZero();
    assertThat(execute(folder)).contains("COMPLETED");
    assertThat(total()).isEqualTo(15);
  }

  @Test
  void tasksAreListedShownAndAwaited() throws IOException {
    create();
    cuvee.ok("ingest", table, folder);
    assertThat(cuvee.ok("tasks", "--table", table)).contains("No tasks");
    String task = cuvee.json("schedule", table).path("MergeRollupTask").asText();

    assertThat(cuvee.ok("tasks", "--table", table, "--wait"))
        .containsPattern(task + " +" + table + " +COMPLETED +(\\d+)/\\1 ");
    assertThat(cuvee.ok("tasks", task, "--wait")).containsPattern("\n0 +COMPLETED +1 +\\S+");
    assertThat(cuvee.json("tasks").findValuesAsText("task")).contains(task);
    assertThat(cuvee.ok("tasks", task, "--cancel")).contains("already finished");
    assertThat(cuvee.refused("tasks", "--cancel")).contains("one task");
    assertThat(cuvee.refused("tasks", "Task_none")).contains("not found");

    String compaction = cuvee.json("compact", table).path("task").asText();
    assertThat(cuvee.ok("tasks", compaction, "--wait")).containsPattern("State +COMPLETED");
  }

  @Test
  void waitingForACancelledOrFailedTaskFailsAndSaysWhy() throws Exception {
    create();
    String failed = begin(base.resolve("missing"));
    assertThat(cuvee.run("tasks", failed, "--wait")).isEqualTo(1);
    assertThat(cuvee.out).containsPattern("TASK_ERROR .*allowedDirs");
    assertThat(cuvee.err).contains("FAILED", "allowedDirs").hasLineCount(1);

    // The only minion has another tag, so the task waits.
    try (Lifetime alone = new Lifetime()) {
      Servers servers = new Servers(Map.of("controller.port", "0", "minion.tags", "other"), alone);
      Shell idle =
          new Shell("--controller", servers.startAll(folder.resolveSibling("idle")).controller());
      idle.ok("table", "create", table, "--from", folder);
      idle.ok("ingest", table, folder);
      String task = idle.json("schedule", table).path("MergeRollupTask").asText();
      assertThat(idle.ok("tasks", task)).contains("NOT_STARTED", "WAITING");
      idle.ok("tasks", task, "--cancel");
      assertThat(idle.run("tasks", task, "--wait")).isEqualTo(1);
      assertThat(idle.err).contains("ABORTED");
    }
  }

  @Test
  void aMistypedTableGetsASuggestion() {
    create();
    String typo = table.replace("Table", "Tabel");
    String hint = "did you mean " + table + "?";

    assertThat(cuvee.refused("schedule", typo)).contains(hint);
    assertThat(cuvee.refused("ingest", typo, folder)).contains(hint);
    assertThat(cuvee.refused("sql", "select * from " + typo)).contains(hint);
    assertThat(cuvee.refused("segments", "unheardOf")).contains("cuvee table list");
  }

  @Test
  void cellsAndMessagesCannotCommandTheTerminal() throws IOException {
    String hostile = "\u001b[2J\u009b31m\u202e";
    create();
    cuvee.ok("ingest", table, csv(folder.resolve("d.csv"), "2024-03-03 09:00," + hostile + ",1"));
    String query = "select shop from " + table;

    assertThat(cuvee.ok("sql", query)).contains("\\u001b[2J\\u009b31m\\u202e");
    assertThat(cuvee.json("sql", query).at("/resultTable/rows/0/0").asText()).isEqualTo(hostile);
    assertThat(cuvee.out).doesNotContain("\u001b", "\u009b", "\u202e");
    assertThat(cuvee.refused("ingest", table, hostile)).doesNotContain("\u001b", "\u009b");
    assertThat(cuvee.ok("sql", "select '東京' as city, 1 as n").lines())
        .containsExactly("city  n", "東京  1");
  }

  @Test
  void aLeadingZeroIsNotLostHoweverLateItComes() throws IOException {
    String plain = "2024-03-01 10:00,12,1\n".repeat(60_000);
    Path late = csv(folder.resolve("late.csv"), plain + "2024-03-01 11:00,012,1");
    cuvee.ok("table", "create", table, "--from", late);
    cuvee.ok("ingest", table, late);
    assertThat(cuvee.ok("sql", "select min(shop) from " + table)).contains("012");

    Path csv = csv(folder.resolve("next.csv"), "2024-03-02 10:00,12,0", "2024-03-02 10:00,12, 07");
    Path json =
        Shell.write(folder.resolve("next.json"), "{\"time\": \"2024-03-02\", \"n\": \"07\"}");
    assertThat(cuvee.refused("ingest", table, csv)).contains("line 3", "'n'", "leading zero");
    assertThat(cuvee.refused("ingest", table, json)).contains("'n'", "leading zero");

    cuvee.ok("table", "delete", table, "--yes");
    cuvee.ok("table", "create", table, "--from", late, "--metric", "n");
    cuvee.ok("ingest", table, csv);
    assertThat(total()).isEqualTo(7);
  }

  /** The debug view of the finished task. */
  private String execute(Path input) throws IOException {
    String task = begin(input);
    return await()
        .pollDelay(Duration.ofMillis(10))
        .until(
            () -> rest.get("/tasks/task/" + task + "/debug").toString(),
            debug -> debug.matches(".*\"(COMPLETED|FAILED)\".*"));
  }

  private String begin(Path input) throws IOException {
    ObjectNode request =
        JsonNodeFactory.instance.objectNode().put("taskType", LOAD).put("tableName", table);
    request.putObject("taskConfigs").put("inputDirURI", input.toString());
    return rest.post("/tasks/execute", request).path(table + "_OFFLINE").asText();
  }

  private String create(Object... flags) {
    return cuvee.ok(
        Stream.concat(Stream.of("table", "create", table, "--from", folder), Stream.of(flags))
            .toArray());
  }

  private long total() throws IOException {
    return cuvee.json("sql", "select sum(n) from " + table).at("/resultTable/rows/0/0").asLong();
  }

  private static Path csv(Path file, String... rows) throws IOException {
    return Shell.write(file, "time,shop,n", String.join("\n", rows));
  }
}
