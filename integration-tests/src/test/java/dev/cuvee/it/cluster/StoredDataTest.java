package dev.cuvee.it.cluster;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.io.MoreFiles;
import com.google.common.io.Resources;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerException;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a cluster has stored comes back, from a backup and from a folder of an earlier release. */
class StoredDataTest {
  private final Lifetime cluster = new Lifetime();
  @TempDir private Path folder;
  private Shell cuvee;
  private ControllerClient rest;

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void aBackupRebuildsTheCatalogAfterZooKeeperIsLost() throws Exception {
    start();
    Path first = Shell.write(folder.resolve("in/a.csv"), "time,n", "2024-03-01 10:00,1");
    Path second = Shell.write(folder.resolve("in/b.csv"), "time,n", "2024-03-01 11:00,2");
    cuvee.ok("table", "create", "t", "--from", first);
    cuvee.ok("ingest", "t", first, second);
    List<Path> inputs = files();
    cuvee.ok("schedule", "t", "--wait");
    Path merged = files().stream().filter(file -> !inputs.contains(file)).findAny().orElseThrow();
    Path backup = folder.resolve("saved");
    cuvee.ok("backup", backup);
    JsonNode watermarks = rest.get("/tasks/MergeRollupTask/t/metadata");
    assertThat(cuvee.refused("backup", backup)).contains("exists");
    assertThat(cuvee.refused("restore", backup)).contains("only into an empty cluster");
    cuvee.ok("ingest", "t", Shell.write(folder.resolve("c.csv"), "time,n", "2024-03-02 10:00,4"));

    cluster.close();
    MoreFiles.deleteRecursively(folder.resolve("data/zookeeper"), ALLOW_INSECURE);
    Files.delete(inputs.get(0));
    Path aside = Files.move(merged, folder.resolve(merged.getFileName()));
    start();

    byte[] bytes = Files.readAllBytes(backup);
    Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 3));
    assertThat(cuvee.refused("restore", cut)).contains("cut short");
    assertThat(cuvee.refused("restore", first)).contains("not a backup");
    assertThat(rest.get("/schemas")).isEmpty();

    Path trash = Files.createDirectories(folder.resolve("data/segments/Deleted_Segments/t"));
    Files.move(aside, trash.resolve(merged.getFileName()));
    assertThat(cuvee.ok("restore", backup)).contains("segments: 1, rows: 2", "does not name: 1");
    assertThat(merged).exists();
    assertThat(rest.get("/tasks/MergeRollupTask/t/metadata")).isEqualTo(watermarks);
    assertThat(cuvee.json("ingest", "t", first, second).findValuesAsText("outcome"))
        .containsExactly("unchanged", "unchanged");
    assertThat(rows("select count(*), sum(n) from t")).isEqualTo("[[2,3]]");
  }

  /** The folder is described in {@code data-folders/README.md}. */
  @Test
  void aDataFolderOfFormat1OpensWholeAndItsWorkGoesOn() throws Exception {
    copy(Path.of(Resources.getResource("data-folders/format-1").toURI()), folder.resolve("data"));
    start();

    assertThat(rows("select time, shop, code, n, price from sales order by n"))
        .isEqualTo(
            """
            [["2024-03-01 10:00:00","Oslo",null,2,2.5],["2024-03-01 10:00:00","Köln",1,5,3.5],\
            ["2024-03-01 11:00:00","Lima",2,8,null],["2024-03-02 00:00:00","Oslo",3,16,4.5],\
            ["2024-03-03 08:10:00","Lima",4,32,5.5],["2024-03-03 08:20:00","Lima",4,64,6.5]]\
            """);
    assertThat(rows("select n from sales where shop = 'Köln'")).isEqualTo("[[5]]");
    assertThat(
            rest.get("/tasks/MergeRollupTask/sales/metadata").findValuesAsText("watermarkMs_daily"))
        .containsExactly("" + Instant.parse("2024-03-02T00:00:00Z").toEpochMilli());
    assertThat(rest.get("/druid/indexer/v1/task/second-day/status").findValuesAsText("statusCode"))
        .containsExactly("SUCCESS");
    assertThat(rest.get("/druid/coordinator/v1/config/compaction/returns").toString())
        .contains("month");
    assertThat(taskStates()).containsExactly("COMPLETED", "STOPPED");

    rest.put("/tasks/MergeRollupTask/resume", JsonNodeFactory.instance.objectNode());
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(taskStates()).containsExactly("COMPLETED", "COMPLETED"));
    String entry = "ReplaceSegments?type=OFFLINE&segmentLineageEntryId=";
    rest.post("/segments/sales/end" + entry + "975e8119-9f53-4107-adc5-f2c7d898db72");
    rest.post("/segments/sales/revert" + entry + "16df91fb-46d2-4408-9abb-b954297100ef");
    assertThat(rows("select n from sales order by n"))
        .isEqualTo("[[1],[2],[4],[8],[16],[96],[128]]");
  }

  @Test
  void aDataFolderOfFormat2KeepsItsHistoryHoldsPurgesAndQuarantine() throws Exception {
    copy(Path.of(Resources.getResource("data-folders/format-2").toURI()), folder.resolve("data"));
    start();

    assertThat(rows("select n from sales order by n")).isEqualTo("[[2],[5],[8],[16]]");
    assertThat(rest.get("/tables/sales/holds").findValuesAsText("task"))
        .containsExactly("Task_MergeRollupTask_second");
    cuvee.ok("undo", "Task_MergeRollupTask_first");
    assertThat(rows("select n from sales order by n")).isEqualTo("[[1],[2],[4],[8],[16]]");

    assertThat(cuvee.refused("undo", "Task_PurgeTask_purge")).contains("purge");
    assertThat(rest.get("/tables/visits/quarantine").path("segments")).hasSize(1);
    cuvee.ok("quarantine", "visits", "--retry");
    assertThat(rows("select n from visits order by n")).isEqualTo("[[1],[32]]");
  }

  @Test
  void segmentsOfFormat1MergeWithNewOnesAndAreUpgraded() throws Exception {
    copy(
        Path.of(Resources.getResource("data-folders/segment-format-1").toURI()),
        folder.resolve("data"));
    start();
    ingest("orders", "{'ts':'2024-03-01 10:00:00.123456','sizes':[5,null],'price':16}");
    ingest(
        "quotes",
        "{'ts':'2024-03-01 10:30:00.199999','tags':['a','b'],'price':9}",
        "{'ts':'2024-03-01 10:00:00.300001','price':7}");
    ingest(
        "trades",
        "{'ts':'2024-03-01 10:00:00.100','seen':'2024-03-01 10:00:01.500','price':1}",
        "{'ts':'2024-03-01 10:00:00.100','seen':'2024-03-01 10:00:01.500001','price':1}");
    String orders = "select ts, sizes, price from orders order by price";
    String before = rows(orders);
    assertThat(before)
        .contains(
            "[\"2024-03-01 10:00:00.123\",[3,1],1]",
            "[\"2024-03-01 10:00:00.123456\",[5,null],16]");
    String last =
        "select lastWithTime(price, ts, 'LONG') from quotes where ts < '2024-03-02' group by tags order by 1";
    assertThat(rows(last)).isEqualTo("[[2],[7]]");

    cuvee.ok("schedule", "quotes", "--wait");
    cuvee.ok("schedule", "trades", "--wait");
    assertThat(rows("select price from quotes order by 1")).isEqualTo("[[2],[4],[7]]");
    assertThat(rows("select count(*) from trades")).isEqualTo("[[3]]");

    String throughIceberg = "/iceberg/v1/namespaces/default/tables/orders";
    assertThatThrownBy(() -> rest.get(throughIceberg)).isInstanceOf(ControllerException.class);
    assertThat(cuvee.ok("table", "show", "orders"))
        .contains("Run: cuvee table upgrade orders --wait");
    assertThat(cuvee.ok("table", "upgrade", "orders", "--wait"))
        .contains("Older segments: 2", "replaced: 2");
    assertThat(cuvee.ok("table", "upgrade", "orders")).contains("have the newest format");
    assertThat(rows(orders)).isEqualTo(before);
    assertThat(rows("select due::varchar from orders where due is not null order by due"))
        .isEqualTo(
            "[[\"1969-12-31 23:59:59.999+00\"],[\"2024-04-01 00:00:00.789+00\"],[\"infinity\"]]");
    assertThat(rest.get(throughIceberg).at("/metadata/snapshots"))
        .as("none has a file of format 1")
        .hasSize(1);
    cuvee.ok("verify", "orders");
  }

  @Test
  void aConcatOfBothFormatsKeepsTheirValues() throws Exception {
    copy(
        Path.of(Resources.getResource("data-folders/segment-format-1").toURI()),
        folder.resolve("data"));
    start();
    ingest("orders", "{'ts':'2024-03-01 10:00:00.123456','sizes':[],'price':16}");
    String query = "select ts, due, sizes from orders where ts < '2024-03-02' order by price";
    String before = rows(query);
    cuvee.ok("purge", "orders", "--where", "due > '9000-01-01'", "--yes", "--wait");
    cuvee.ok("schedule", "orders", "--wait");

    assertThat(rows(query)).isEqualTo(before).contains("23:59:59.999\",[3,1]]", "null,[]]");
    assertThat(rows("select sum(price) from orders")).isEqualTo("[[23]]");
    assertThat(rest.get("/tables/orders/snapshot").findValuesAsText("needsUpgrade"))
        .containsExactly("false", "false");
  }

  /** The JSON has single quotes. */
  private void ingest(String table, String... records) throws IOException {
    cuvee.ok(
        "ingest",
        table,
        Shell.write(
            folder.resolve(table + ".json"), String.join("\n", records).replace('\'', '"')));
  }

  private List<String> taskStates() throws IOException {
    JsonNode states = rest.get("/tasks/MergeRollupTask/taskstates");
    return states.valueStream().map(JsonNode::asText).sorted().toList();
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.toList()) {
        Files.copy(path, to.resolve(from.relativize(path)));
      }
    }
  }

  private void start() throws Exception {
    String url =
        new Servers(
                Map.of("controller.port", "0", "controller.retention.frequencyPeriod", "-1s"),
                cluster)
            .startAll(folder.resolve("data"))
            .controller();
    cuvee = new Shell("--controller", url);
    rest = new ControllerClient(url);
  }

  private String rows(String query) throws IOException {
    return cuvee.json("sql", query).at("/resultTable/rows").toString().replaceAll("\\.0\\b", "");
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("data/segments/t"))) {
      return files.toList();
    }
  }
}
