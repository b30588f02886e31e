package dev.cuvee.it.cluster;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** ZooKeeper's data is lost, and the deep store is all that is left. */
class RecoveryTest {
  private final Lifetime cluster = new Lifetime();
  @TempDir private Path folder;
  private Shell cuvee;
  private ControllerClient rest;

  @BeforeEach
  void start() throws Exception {
    String url =
        new Servers(
                Map.of(
                    "controller.port", "0",
                    "controller.retention.frequencyPeriod", "-1s",
                    "controller.retentionManager.untrackedSegmentsRetentionTimeInDays", "0"),
                cluster)
            .startAll(folder.resolve("data"))
            .controller();
    cuvee = new Shell("--controller", url);
    rest = new ControllerClient(url);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void everyAcknowledgedChangeComesBackFromTheStoreAlone() throws Exception {
    create("a", 1, 2);
    cuvee.ok("schedule", "a", "--wait");
    Path late = load("a", 4);
    load("a", 8);
    cuvee.ok("purge", "a", "--where", "n = 2", "--yes", "--wait");
    create("dropped", 16);
    cuvee.ok("table", "delete", "dropped", "--yes");
    runRetention();

    loseZooKeeper();
    // A catalog that was never restored must not hide the one before it.
    loseZooKeeper();

    assertThat(cuvee.ok("restore")).contains("tables: 1", "rows: 3").doesNotContain("adopt");
    assertThat(numbersOf("a")).isEqualTo("[[1],[4],[8]]");
    assertThat(cuvee.json("ingest", "a", late).findValuesAsText("outcome"))
        .containsExactly("unchanged");
    assertThat(cuvee.ok("table", "list")).doesNotContain("another catalog");

    load("a", 32);
    loseZooKeeper();
    cuvee.ok("restore");
    assertThat(numbersOf("a")).isEqualTo("[[1],[4],[8],[32]]");
  }

  @Test
  void anEmptyCatalogDeletesNothingUntilItAdoptsTheStore() throws Exception {
    create("a", 1, 2);
    cuvee.ok("table", "delete", "a", "--yes");
    loseZooKeeper();
    List<Path> files = segmentFiles();
    age(files);

    runRetention();
    assertThat(segmentFiles()).hasSize(2).isEqualTo(files);
    assertThat(cuvee.ok("table", "list")).contains("another catalog", "cuvee restore");
    assertThat(rest.get("/overview").path("warning").asText()).contains("another catalog");

    cuvee.ok("adopt");
    runRetention();
    assertThat(segmentFiles()).isEmpty();
    assertThat(rest.get("/overview").path("warning").isTextual()).isFalse();
  }

  @Test
  void filesFromAfterABackupFileAreKeptAsideForGood() throws Exception {
    create("a", 1);
    cuvee.ok("backup", folder.resolve("saved"));
    load("a", 2);
    loseZooKeeper();

    String report = cuvee.ok("restore", folder.resolve("saved"));
    for (int run = 0; run < 2; run++) {
      age(segmentFiles());
      runRetention();
    }

    assertThat(segmentFiles()).hasSize(2);
    assertThat(report).contains("does not name: 1", "Unsettled.Segments/a");
    assertThat(numbersOf("a")).isEqualTo("[[1]]");
    cuvee.ok("ingest", "a", store().resolve("Unsettled.Segments/a"));
    assertThat(numbersOf("a")).isEqualTo("[[1],[2]]");
  }

  @Test
  void aBackupFileRestoresAllThatStillHasItsFiles() throws Exception {
    create("a", 1);
    create("b", 2, 4);
    cuvee.ok("backup", folder.resolve("saved"));
    cuvee.ok("purge", "b", "--where", "n = 4", "--erase", "--yes", "--wait");
    loseZooKeeper();

    assertThat(cuvee.ok("restore", folder.resolve("saved"))).contains("Table b lacks 1 rows");
    assertThat(numbersOf("a")).isEqualTo("[[1]]");
    assertThat(numbersOf("b")).isEqualTo("[[2]]");
  }

  @Test
  void tablesComeBackOneByOneBesideNewOnes() throws Exception {
    create("a", 1);
    create("b", 2);
    loseZooKeeper();
    create("c", 4);

    assertThat(cuvee.refused("restore")).contains("only into an empty cluster");
    assertThat(cuvee.refused("restore", "--table", "c")).contains("already");
    assertThat(cuvee.refused("restore", "--table", "d")).contains("no backup", "table d");
    assertThat(cuvee.ok("restore", "--table", "a")).contains("another catalog");
    assertThat(cuvee.ok("restore", "--table", "b")).doesNotContain("another catalog");
    assertThat(List.of(numbersOf("a"), numbersOf("b"), numbersOf("c")))
        .containsExactly("[[1]]", "[[2]]", "[[4]]");
  }

  @Test
  void aDamagedJournalIsReportedAndItsFilesAreKept() throws Exception {
    create("a", 1);
    load("a", 2);
    cluster.close();
    Files.writeString(Collections.max(filesUnder(store().resolve(".catalog"))), "damaged");
    loseZooKeeper();

    assertThat(cuvee.ok("restore"))
        .contains("is damaged", "changes to the catalog are lost", "does not name: 1");
    assertThat(numbersOf("a")).isEqualTo("[[1]]");
  }

  @Test
  void aZooKeeperThatWasPutBackInTimeSweepsNoLaterLoad() throws Exception {
    create("a", 1);
    cluster.close();
    Path zooKeeper = folder.resolve("data/zookeeper");
    FileUtils.copyDirectory(zooKeeper.toFile(), folder.resolve("old").toFile());
    start();
    load("a", 2);
    cluster.close();
    MoreFiles.deleteRecursively(zooKeeper, ALLOW_INSECURE);
    Files.move(folder.resolve("old"), zooKeeper);
    start();

    for (int run = 0; run < 2; run++) {
      age(segmentFiles());
      runRetention();
    }
    assertThat(segmentFiles()).hasSize(2);
    assertThat(cuvee.ok("table", "list")).contains("another catalog");

    loseZooKeeper();
    cuvee.ok("restore");
    assertThat(numbersOf("a")).isEqualTo("[[1],[2]]");
  }

  @Test
  void aLoadIsNotAcknowledgedWhileItsJournalCannotBeWritten() throws Exception {
    create("a", 1);
    Path backups = store().resolve(".catalog");
    Path away = Files.move(backups, folder.resolve("away"));
    Files.createFile(backups);

    assertThat(cuvee.run("ingest", "a", file("a", 2))).isNotZero();
    assertThat(cuvee.err).contains("did not take its backup");

    Files.delete(backups);
    Files.move(away, backups);
    load("a", 2);
    loseZooKeeper();
    cuvee.ok("restore");
    assertThat(numbersOf("a")).isEqualTo("[[1],[2]]");
  }

  @Test
  void anErasedValueIsInNoBackup() throws Exception {
    long erased = 7_654_321;
    create("a", 1, erased);
    loseZooKeeper();
    cuvee.ok("restore");
    assertThat(textOfBackups()).contains("" + erased);

    cuvee.ok("purge", "a", "--where", "n > 1", "--erase", "--yes", "--wait");

    assertThat(filesUnder(store().resolve(".catalog"))).hasSize(1);
    loseZooKeeper();
    cuvee.ok("restore");
    assertThat(numbersOf("a")).isEqualTo("[[1]]");
  }

  private String textOfBackups() throws IOException {
    StringBuilder text = new StringBuilder();
    for (Path file : filesUnder(store().resolve(".catalog"))) {
      try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
        text.append(new String(in.readAllBytes(), UTF_8));
      }
    }
    return text.toString();
  }

  private void create(String table, long... numbers) throws IOException {
    cuvee.ok("table", "create", table, "--from", file(table, numbers[0]));
    for (long number : numbers) {
      load(table, number);
    }
  }

  private Path load(String table, long number) throws IOException {
    Path file = file(table, number);
    cuvee.ok("ingest", table, file);
    return file;
  }

  private Path file(String table, long number) throws IOException {
    return Shell.write(
        folder.resolve(table + number + ".csv"), "time,n", "2024-03-01 10:00," + number);
  }

  private void loseZooKeeper() throws Exception {
    cluster.close();
    MoreFiles.deleteRecursively(folder.resolve("data/zookeeper"), ALLOW_INSECURE);
    start();
  }

  private void runRetention() throws IOException {
    rest.get("/periodictask/run?taskname=RetentionManager");
  }

  private static void age(List<Path> files) throws IOException {
    for (Path file : files) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(10))));
    }
  }

  private String numbersOf(String table) throws IOException {
    return cuvee
        .json("sql", "select n from " + table + " order by n")
        .at("/resultTable/rows")
        .toString();
  }

  private Path store() {
    return folder.resolve("data/segments");
  }

  private List<Path> segmentFiles() throws IOException {
    return filesUnder(store()).stream()
        .filter(file -> file.toString().endsWith(".parquet"))
        .toList();
  }

  private static List<Path> filesUnder(Path top) throws IOException {
    try (Stream<Path> paths = Files.walk(top)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
