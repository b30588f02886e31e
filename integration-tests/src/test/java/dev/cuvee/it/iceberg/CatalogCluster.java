package dev.cuvee.it.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.Login;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import dev.cuvee.controller.state.deepstore.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/** A cluster with users and two controllers, in this process. Every caller talks to the standby. */
final class CatalogCluster implements AutoCloseable {
  static final String PASSWORD = "pass word";
  static final String TOKEN = "a-token-for-reading";

  final Path folder;
  final String url;
  final @Nullable S3Server s3;
  final ControllerClient rest;
  private final Lifetime others = new Lifetime();
  private final Lifetime firstLeader = new Lifetime();

  CatalogCluster(Path folder, boolean inS3) throws Exception {
    this.folder = folder;
    s3 = inS3 ? others.add(new S3Server(folder.resolve("s3"), /* takesAnyHeader= */ true)) : null;
    Map<String, String> settings = inS3 ? S3Server.settings(s3.port) : new HashMap<>();
    // A space, which Iceberg's locations do not escape.
    settings.put(
        "controller.data.dir",
        inS3 ? "s3://bucket/prefix" : folder.resolve("deep store").toString());
    settings.put("controller.local.temp.dir", folder.resolve("temp").toString());
    settings.put("dataDir", folder.resolve("minion").toString());
    List.of("controller", "zookeeper", "minion", "broker")
        .forEach(role -> settings.put(role + ".port", "0"));
    settings.put("security.user.ann.password", "admin");
    settings.put("security.user.ann.role", "admin");
    settings.put("security.user.bob.password", PASSWORD);
    settings.put("security.user.bob.token", TOKEN);
    settings.put(
        "controller.zk.str",
        new Servers(settings, others).startZooKeeper(folder.resolve("zookeeper")));
    new Servers(settings, firstLeader).startController();
    url = new Servers(settings, others).startController();
    new Servers(settings, others).startMinion();
    new Servers(settings, others).startBroker(folder.resolve("broker"));
    rest = new ControllerClient(url, Login.ofUser("ann", "admin"));
  }

  Shell cuvee() {
    return new Shell("--controller", url, "--user", "ann", "--password", "admin");
  }

  /** The leader stops, and the standby takes over. */
  void failOver() {
    firstLeader.close();
  }

  /** What every reader is told. In S3 it has no keys, and asks the catalog to sign. */
  Map<String, String> readerProperties() {
    return new HashMap<>(
        Map.of(
            "uri",
            url + "/iceberg",
            "credential",
            "bob:" + PASSWORD,
            "header.X-Iceberg-Access-Delegation",
            "remote-signing"));
  }

  RESTCatalog connect(Map<String, String> properties) {
    RESTCatalog catalog = new RESTCatalog();
    catalog.setConf(new Configuration());
    Map<String, String> all = new HashMap<>(properties);
    all.put("http-client.type", "urlconnection");
    catalog.initialize("cuvee", all);
    return others.add(catalog);
  }

  static Table load(RESTCatalog catalog, String table) {
    return catalog.loadTable(TableIdentifier.of("default", table));
  }

  /** The JSON has single quotes. */
  void addTable(String name, String fields, String mergeSettings, String segmentSettings)
      throws IOException {
    rest.post("/schemas", json("{'schemaName': '%s', %s}".formatted(name, fields)));
    rest.post(
        "/tables",
        json(
            "{'tableName': '%s', 'tableType': 'OFFLINE', 'segmentsConfig': {'timeColumnName': 'ts'%s}, 'task': {'taskTypeConfigsMap': {'MergeRollupTask': {'day.bucketTimePeriod': '1d', 'day.bufferTimePeriod': '1d'%s}}}}"
                .formatted(name, segmentSettings, mergeSettings)));
  }

  void setFields(String name, String fields) throws IOException {
    rest.put("/schemas/" + name, json("{'schemaName': '%s', %s}".formatted(name, fields)));
  }

  /** Loads one file. The JSON has single quotes. */
  void ingest(String table, String... records) throws IOException {
    Path file = Files.createTempFile(folder, table, ".json");
    cuvee().ok("ingest", table, Shell.write(file, String.join("\n", records).replace('\'', '"')));
  }

  /** The first column of the broker's answer. */
  List<String> query(String sql) throws IOException {
    JsonNode answer = rest.post("/sql", JsonNodeFactory.instance.objectNode().put("sql", sql));
    assertThat(answer.path("exceptions")).isEmpty();
    return answer.at("/resultTable/rows").valueStream().map(row -> row.get(0).asText()).toList();
  }

  private static JsonNode json(String text) throws IOException {
    return new ObjectMapper().readTree(text.replace('\'', '"'));
  }

  @Override
  public void close() {
    firstLeader.close();
    others.close();
  }
}
