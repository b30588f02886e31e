package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.TableSize;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import dev.cuvee.minion.Minion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Damaged files and failing work, on a real cluster and through the commands. */
class QuarantineTest {
  private static final Lifetime CLUSTER = new Lifetime();
  private static final FaultyMinion FAULTY = new FaultyMinion();

  @TempDir static Path base;
  private static String url;
  private static int tables;

  private final Shell cuvee = new Shell("--controller", url);
  private final ControllerClient rest = new ControllerClient(url);
  private final String table = "t" + tables++;
  private final Path inputs = base.resolve("in-" + table);

  @BeforeAll
  static void startCluster() throws Exception {
    Servers.Addresses at =
        new Servers(
                Map.of("controller.port", "0", "MergeRollupTask.maxAttemptsPerTask", "2"), CLUSTER)
            .startAll(base.resolve("cluster"));
    url = at.controller();
    Minion faulty = CLUSTER.add(FAULTY.start(at.zooKeeper(), base.resolve("faulty")));
    Awaitility.await().until(faulty::isReady);
  }

  @AfterAll
  static void stopCluster() {
    CLUSTER.close();
  }

  @Test
  void oneTruncatedFileAmongAHundredIsSetAsideAndTheRestGoesOn() throws IOException {
    List<Path> files = load(100);
    Path bad = files.get(0);
    byte[] whole = Files.readAllBytes(bad);
    Files.write(bad, Arrays.copyOf(whole, whole.length / 2));

    assertThat(cuvee.ok("schedule", table, "--wait"))
        .contains("After   segments: 3, rows: 100", "Quarantined segments: 1");
    JsonNode listed = rest.get("/tables/" + table + "/quarantine").path("segments");
    assertThat(listed).hasSize(1);
    assertThat(listed.at("/0/location").asText()).isEqualTo(bad.toUri().toString());
    assertThat(listed.at("/0/reason").asText()).contains("bytes instead of " + whole.length);
    String name = listed.at("/0/segment").asText();

    rest.get("/periodictask/run?taskname=RetentionManager");
    assertThat(bad.getParent().toFile().list()).hasSize(3);
    assertThat(cuvee.ok("schedule", table)).contains("Nothing is due", "quarantined segment");
    assertThat(cuvee.json("table", "health", table).path("healthy").asBoolean()).isFalse();
    assertQueryFails(name, "--retry", "--drop");
    assertThat(total(" where time >= timestamp '2024-03-02'")).isEqualTo(2_550);
    assertThat(cuvee.run("compact", table, "--interval", "2024-03-01/2024-03-02", "--wait"))
        .as(cuvee.err)
        .isNotZero();
    assertThat(cuvee.err).contains(name + " is quarantined");
    assertThat(cuvee.run("purge", table, "--where", "n = 1", "--yes", "--wait")).isNotZero();
    assertThat(cuvee.err).contains(name + " is quarantined");

    assertThat(cuvee.run("quarantine", table, "--retry")).isOne();
    Files.write(bad, whole);
    assertThat(cuvee.ok("quarantine", table, "--retry", name)).contains("Released segments: 1");
    assertThat(cuvee.ok("schedule", table, "--wait")).contains("After   segments: 2, rows: 100");
    assertThat(total("")).isEqualTo(5_050);
    assertThat(cuvee.ok("verify", table)).contains("segments: 2, rows: 100");
  }

  @Test
  void severalBadFilesOfABucketCostOneAttemptAndTheirRowsCanBeLoadedAgain() throws IOException {
    List<Path> files = load(12);
    flip(files.get(0), 20);
    Files.delete(files.get(1));
    Files.write(files.get(2), new byte[0]);
    Files.write(files.get(3), Files.readAllBytes(files.get(4)));

    JsonNode task = cuvee.json("schedule", table, "--wait").path("outcome");
    assertThat(task.path("subtaskInfos").findValuesAsText("state"))
        .containsExactlyInAnyOrder("DROPPED", "COMPLETED", "COMPLETED");
    List<String> names = cuvee.json("quarantine", table).findValuesAsText("segment");
    assertThat(names).hasSize(4);

    assertThat(cuvee.refused("quarantine", table, "--drop", names.get(0), "x")).contains("x");
    assertThat(cuvee.refused("quarantine", table, names.get(0))).contains("--drop");
    assertThatThrownBy(() -> rest.post("/tables/" + table + "/quarantine/drop?segment=x"))
        .hasMessageContaining("Name segments");
    assertThat(cuvee.ok("quarantine", table, "--drop", names.get(0))).contains("1.csv");
    assertThat(cuvee.ok("ingest", table, inputs)).contains("1 added, 3 replaced, 8 unchanged");
    assertThat(total("")).isEqualTo(78);
    assertThat(cuvee.ok("quarantine", table)).contains("Quarantined segments: 0");
  }

  @Test
  void aBitThatFlipsAfterAQueryFailsTheNextWhereverItIs() throws IOException {
    Path file = load(2).get(0);
    byte[] whole = Files.readAllBytes(file);
    FileTime modified = Files.getLastModifiedTime(file);
    int size = whole.length;
    for (int at : List.of(0, 5, 30, 80, 110, size / 2, size - 8, size - 1)) {
      assertThat(total("")).isEqualTo(3);
      flip(file, at);
      Files.setLastModifiedTime(file, modified);
      assertQueryFails("is quarantined");
      Files.write(file, whole);
      cuvee.ok("quarantine", table, "--retry");
    }
    Files.write(file, Arrays.copyOf(whole, size - 1));
    assertQueryFails("bytes instead of");
    assertThat(file).hasSize(size - 1);
  }

  @Test
  void verifyNamesAndQuarantinesEachBadFile() throws IOException {
    List<Path> files = load(4);
    flip(files.get(0), 20);
    Files.delete(files.get(3));

    assertThat(cuvee.run("verify", table)).isOne();
    assertThat(cuvee.out)
        .contains("fails its checksum", "missing", files.get(0).toString(), "problems: 2");
    assertThat(cuvee.ok("quarantine", table, "--drop")).contains("Dropped segments: 2");
    assertThat(total("")).isEqualTo(5);
    cuvee.ok("verify", table);
  }

  @Test
  void aStoreThatIsNotMountedQuarantinesNothing() throws IOException {
    load(2);
    Path store = base.resolve("cluster/segments");
    Path away = Files.move(store, base.resolve("away"));
    try {
      assertThat(cuvee.run("verify", table)).isNotZero();
      assertThat(cuvee.err).contains("mounted");
      assertQueryFails("no file");
    } finally {
      Files.move(away, store);
    }
    assertThat(cuvee.json("quarantine", table).path("segments")).isEmpty();
    assertThat(total("")).isEqualTo(3);
  }

  @Test
  void aTaskThatAlwaysFailsIsParkedAndOneCommandResumesIt() throws IOException {
    failOnce(FaultyMinion.Fault.THROWS, "out of order");
    assertThat(FAULTY.attempts).hasValue(2);

    FAULTY.fault = FaultyMinion.Fault.NONE;
    assertThat(cuvee.ok("quarantine", table, "--retry")).contains("Began");
    Awaitility.await().until(() -> cuvee.json("quarantine", table).path("parked").isEmpty());
    assertThat(TableSize.of(rest, table).segments()).isEqualTo(2);
    assertThat(total("")).isEqualTo(6);
  }

  @Test
  void aWriterThatDropsOneRowHasItsCommitRefused() throws IOException {
    failOnce(FaultyMinion.Fault.LOSES_A_ROW, "outputs were refused");

    assertThat(TableSize.of(rest, table).segments()).isEqualTo(3);
    assertThat(total("")).isEqualTo(6);
  }

  private void failOnce(FaultyMinion.Fault fault, String reason) throws IOException {
    load(3);
    ObjectNode config = rest.get("/tables/" + table).path("OFFLINE").deepCopy();
    config
        .withObject("/task/taskTypeConfigsMap/MergeRollupTask")
        .put("minionInstanceTag", "faulty");
    rest.put("/tables/" + table, config);
    FAULTY.attempts.set(0);
    FAULTY.fault = fault;
    assertThat(cuvee.run("schedule", table, "--wait")).isOne();
    assertThat(cuvee.ok("quarantine", table))
        .contains(reason, "Quarantined segments: 0, parked subtasks: 1");
  }

  /**
   * Loads files of one row, with n from 1; odd ones in one day. Returns the files in time order.
   */
  private List<Path> load(int count) throws IOException {
    for (int n = 1; n <= count; n++) {
      String row = "2024-03-0%d %02d:%02d,s,%d".formatted(2 - n % 2, n / 60, n % 60, n);
      Shell.write(inputs.resolve(n + ".csv"), "time,shop,n", row);
    }
    cuvee.ok("table", "create", table, "--from", inputs.resolve("1.csv"), "--bucket", "1d");
    cuvee.ok("ingest", table, inputs);
    try (Stream<Path> files = Files.list(base.resolve("cluster/segments").resolve(table))) {
      return files.sorted().toList();
    }
  }

  private static void flip(Path file, int at) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[at] ^= 4;
    Files.write(file, bytes);
  }

  private long total(String where) throws IOException {
    String sql = "select sum(n) from " + table + where;
    return cuvee.json("sql", sql).at("/resultTable/rows/0/0").asLong();
  }

  private void assertQueryFails(String... words) {
    assertThat(cuvee.run("sql", "select sum(n) from " + table)).isNotZero();
    assertThat(cuvee.err).contains(words);
  }
}
