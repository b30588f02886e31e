package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import dev.cuvee.format.Json;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.client.Cluster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A catalog with settings that another release stored, and that this one refuses. */
class UnusableConfigTest {
  private static final String TASK = "/task/taskTypeConfigsMap/MergeRollupTask";
  private static final String COMPACTION = "/druid/coordinator/v1/config/compaction";
  private static final List<String> MARKED = List.of("auto", "config", "cron", "fields");

  private final Lifetime lifetime = new Lifetime();
  @TempDir private Path folder;
  private Cluster cluster;
  private Shell cuvee;
  private ControllerClient rest;

  @AfterEach
  void stop() {
    lifetime.close();
  }

  @Test
  void thoseTablesAreMarkedAndKeptUntilTheyAreMendedAndTheRestServe() throws Exception {
    start();
    Path rows =
        Shell.write(folder.resolve("a.csv"), "time,n", "2020-05-01 08:00,3", "2020-05-01 08:10,5");
    for (String table : List.of("auto", "config", "cron", "fields", "good")) {
      cuvee.ok("table", "create", table, "--from", rows, "--rollup", "1h", "--aggregate", "n=avg");
      cuvee.ok("ingest", table, rows);
    }
    JsonNode autoConfig = Json.tree("{\"dataSource\": \"auto\"}");
    rest.post(COMPACTION, autoConfig);
    JsonNode config = rest.get("/tables/config").get("OFFLINE");
    JsonNode cron = rest.get("/tables/cron").get("OFFLINE");
    JsonNode schema = rest.get("/schemas/fields");
    rest.post("/tasks/schedule?taskType=MergeRollupTask&tableName=good");
    editStoredRecords(UnusableConfigTest::spoil);
    lifetime.close();
    start();

    assertMarked();
    assertThat(cuvee.ok("table", "show", "config")).contains("futureKey");
    assertThat(cuvee.refused("ingest", "config", rows)).contains("futureKey", "table health");
    assertThat(cuvee.run("sql", "select * from fields")).isNotZero();
    assertThat(cuvee.err).contains("virtualColumnProvider", "PUT /schemas/fields");
    assertThat(rest.get("/overview/tables/config").toString()).contains("futureKey");
    assertThat(rest.get("/druid/coordinator/v1/compaction/status").toString()).contains("soon");
    ByteArrayOutputStream metrics = new ByteArrayOutputStream();
    rest.download("GET", "/metrics", metrics);
    assertThat(metrics.toString(StandardCharsets.UTF_8))
        .contains("cuvee_table_segments{table=\"good\"}");
    rest.post("/tasks/schedule");
    for (String chore : List.of("RetentionManager", "CompactSegments", "PinotTaskManager")) {
      rest.get("/periodictask/run?taskname=" + chore);
    }
    await().atMost(Duration.ofMinutes(1)).until(() -> storedRows("good") == 1);
    assertThat(storedRows("config")).isEqualTo(2);
    assertThat(storedRows("fields")).isEqualTo(2);

    // A correction is held to what the stored rows depend on, like any other edit.
    ObjectNode timeless = config.deepCopy();
    timeless.remove(List.of("segmentsConfig", "task"));
    assertThatIOException()
        .isThrownBy(() -> rest.put("/tables/config", timeless))
        .withMessageContaining("timeColumnName");
    ObjectNode summed = config.deepCopy();
    summed.withObject(TASK).put("n.aggregationType", "sum");
    assertThatIOException()
        .isThrownBy(() -> rest.put("/tables/config", summed))
        .withMessageContaining("aggregationType");
    JsonNode renamed = Json.tree(schema.toString().replace("\"time\"", "\"when\""));
    assertThatIOException()
        .isThrownBy(() -> rest.put("/schemas/fields", renamed))
        .withMessageContaining("'time' is missing");

    Path backup = folder.resolve("backup");
    cuvee.ok("backup", backup);
    lifetime.close();
    Files.move(folder.resolve("data/zookeeper"), folder.resolve("lost"));
    start();
    cuvee.ok("restore", backup);
    assertMarked();

    rest.put("/tables/config", config);
    rest.put("/tables/cron", cron);
    rest.put("/schemas/fields", schema);
    rest.post(COMPACTION, autoConfig);
    assertThat(cuvee.ok("table", "list")).doesNotContain("cannot be used");
    for (String table : List.of("config", "fields")) {
      cuvee.ok("schedule", table, "--wait");
      assertThat(storedRows(table)).isEqualTo(1);
      assertThat(cuvee.ok("sql", "select avg(n) from " + table)).contains("4");
    }
  }

  private void assertMarked() throws IOException {
    assertThat(cuvee.ok("table", "list"))
        .contains("futureKey", "virtualColumnProvider", "soon", "hourly");
    for (String table : MARKED) {
      JsonNode health = rest.get("/tables/" + table + "/health");
      assertThat(health.get("healthy").asBoolean()).isFalse();
      assertThat(health.get("advice").asText()).contains(table + " cannot be used");
    }
    assertThat(rest.get("/tables/good/health").get("configProblems")).isEmpty();
    assertThat(cuvee.ok("sql", "select avg(n) from good")).contains("4");
  }

  private static void spoil(StoredRecord.Builder record) {
    if (record.hasAutoCompaction()) {
      record
          .getAutoCompactionBuilder()
          .setConfigJson("{\"dataSource\": \"auto\", \"skipOffsetFromLatest\": \"soon\"}");
    } else if (record.getSchema().getName().equals("fields")) {
      ObjectNode schema = (ObjectNode) Json.tree(record.getSchema().getJson());
      schema.withObject("/dateTimeFieldSpecs/0").put("virtualColumnProvider", "x");
      record.getSchemaBuilder().setJson(schema.toString());
    } else if (record.hasTableConfig()) {
      ObjectNode config = (ObjectNode) Json.tree(record.getTableConfig().getConfigJson());
      if (record.getTable().equals("config")) {
        config.withObject(TASK).put("futureKey", "1");
        config
            .withObject("/segmentsConfig")
            .put("retentionTimeUnit", "DAYS")
            .put("retentionTimeValue", "400");
      } else if (record.getTable().equals("cron")) {
        config.withObject(TASK).put("schedule", "hourly");
      }
      record.getTableConfigBuilder().setConfigJson(config.toString());
    }
  }

  private void editStoredRecords(Consumer<StoredRecord.Builder> edit) throws Exception {
    try (CuratorFramework zooKeeper = cluster.connect()) {
      String catalog = cluster.rootPath() + "/catalog";
      for (String shard : zooKeeper.getChildren().forPath(catalog)) {
        for (String key : zooKeeper.getChildren().forPath(catalog + "/" + shard)) {
          if (key.matches("(schema|table|compaction)-.*")) {
            String path = String.join("/", catalog, shard, key);
            var record = StoredRecord.parseFrom(zooKeeper.getData().forPath(path)).toBuilder();
            edit.accept(record);
            zooKeeper.setData().forPath(path, record.build().toByteArray());
          }
        }
      }
    }
  }

  private long storedRows(String table) throws IOException {
    JsonNode segments = rest.get("/tables/" + table + "/snapshot").get("segments");
    return segments.valueStream().mapToLong(segment -> segment.get("rows").asLong()).sum();
  }

  private void start() throws Exception {
    Servers.Addresses at =
        new Servers(Map.of("controller.port", "0"), lifetime).startAll(folder.resolve("data"));
    cluster = new Cluster(at.zooKeeper(), Cluster.DEFAULT_NAME);
    cuvee = new Shell("--controller", at.controller());
    rest = new ControllerClient(at.controller());
  }
}
