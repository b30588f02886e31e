package dev.cuvee.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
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
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;

/** The client commands, against a real cluster. */
class ClientCommandsTest {
  private static final String LOAD = "SegmentGenerationAndPushTask";
  private static final Lifetime CLUSTER = new Lifetime();
  @TempDir static Path base;
  private static String url;

  private final Shell cuvee = new Shell("--controller", url);
  private final ControllerClient rest = new ControllerClient(url);
  private String table;
  private Path folder;

  @BeforeAll
  static void startCluster() throws Exception {
    Map<String, String> settings =
        Map.of("controller.port", "0", "minion.ingestion.allowedDirs", base + "/allowed");
    url = new Servers(settings, CLUSTER).startAll(base.resolve("cluster")).controller();
  }

  @AfterAll
  static void stopCluster() {
    CLUSTER.close();
  }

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
        ",");
    cuvee.ok("ingest", table, file);
    assertThat(cuvee.ok("sql", "select * from " + table)).contains("2024-04-03", "1.5");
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
  void minionsLoadAFolderOnceAndWhole() throws IOException {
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
    assertThat(cuvee.run("schedule", table, "--type", LOAD, "--wait")).isOne();
    assertThat(cuvee.err).contains("e.csv", "line 2");
    assertThat(total()).isEqualTo(15);

    Files.delete(bad);
    assertThat(cuvee.ok("schedule", table, "--type", LOAD, "--wait"))
        .contains("1 added, 0 replaced, 3 unchanged");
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

  /** The debug view of the finished task. */
  private String execute(Path input) throws IOException {
    ObjectNode request =
        JsonNodeFactory.instance.objectNode().put("taskType", LOAD).put("tableName", table);
    request.putObject("taskConfigs").put("inputDirURI", input.toString());
    String task = rest.post("/tasks/execute", request).path(table + "_OFFLINE").asText();
    return await()
        .pollDelay(Duration.ofMillis(10))
        .until(
            () -> rest.get("/tasks/task/" + task + "/debug").toString(),
            debug -> debug.matches(".*\"(COMPLETED|FAILED)\".*"));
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
