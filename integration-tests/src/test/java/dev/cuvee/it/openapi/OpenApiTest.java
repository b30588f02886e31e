package dev.cuvee.it.openapi;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import dev.cuvee.controller.Controller;
import dev.cuvee.controller.ControllerConfig;
import dev.cuvee.controller.api.rest.RestServer;
import dev.cuvee.it.lake.Lake;
import dev.cuvee.it.openapi.DescribedClient.Call;
import dev.cuvee.it.openapi.DescribedClient.Operation;
import dev.cuvee.proto.security.Security;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.swagger.v3.parser.OpenAPIV3Parser;
import io.swagger.v3.parser.core.models.ParseOptions;
import io.swagger.v3.parser.core.models.SwaggerParseResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds {@code /openapi.json} against a running cluster. The ordered tests are one tour through
 * every call, in which each builds on what the last one left. A new GET joins it by itself.
 */
@TestMethodOrder(OrderAnnotation.class)
class OpenApiTest {
  private static final String ADMIN = "the-token-of-an-admin";
  private static final String READER = "the-token-of-a-reader";
  private static final Set<String> PAGES =
      Set.of("GET /", "GET /console/<file>", "GET /api", "GET /help");
  private static final Lifetime CLUSTER = new Lifetime();

  @TempDir static Path folder;
  private static Lake lake;
  private static Servers servers;
  private static WatchedRoutes routes;
  private static DescribedClient api;

  @BeforeAll
  static void startCluster() throws Exception {
    Map<String, String> settings = new HashMap<>();
    List.of("zookeeper", "controller", "minion", "broker")
        .forEach(role -> settings.put(role + ".port", "0"));
    settings.put("security.user.ann.token", ADMIN);
    settings.put("security.user.ann.role", "admin");
    settings.put("security.user.bob.token", READER);
    lake = CLUSTER.add(new Lake(folder.resolve("lake"), /* inS3= */ false));
    settings.put("controller.iceberg.allowedAddresses", lake.uri);
    settings.put("controller.iceberg.allowedLocations", folder.resolve("lake").toString());
    settings.put("controller.data.dir", folder.resolve("segments").toString());
    settings.put("dataDir", folder.resolve("minion").toString());
    String zooKeeper = new Servers(settings, CLUSTER).startZooKeeper(folder.resolve("zookeeper"));
    settings.put("controller.zk.str", zooKeeper);
    var meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    Controller controller =
        CLUSTER.add(Controller.start(ControllerConfig.from(settings), meters, () -> true));
    servers = new Servers(settings, CLUSTER);
    servers.startBroker(folder.resolve("broker"));

    routes = new WatchedRoutes(controller.routes());
    RestServer watched = CLUSTER.add(new RestServer(List.of(routes), Security.from(settings)));
    watched.start("127.0.0.1", 0);
    api = new DescribedClient("http://127.0.0.1:" + watched.port(), ADMIN);
  }

  @AfterAll
  static void stopCluster() {
    CLUSTER.close();
  }

  @Test
  void anIndependentParserFindsNoFault() {
    ParseOptions options = new ParseOptions();
    options.setValidateInternalRefs(true);
    SwaggerParseResult parsed = new OpenAPIV3Parser().readContents(api.description, null, options);

    assertThat(parsed.getMessages()).isEmpty();
    assertThat(parsed.getOpenAPI().getPaths().values())
        .flatMap(path -> path.readOperations())
        .hasSameSizeAs(api.operations())
        .allSatisfy(operation -> assertThat(operation.getSummary()).isNotBlank());
  }

  @Test
  void everyRouteIsDescribedAndNoOther() {
    assertThat(routes.parametersRead.keySet())
        .as("the routes, against the YAML resources of the controller's package openapi")
        .filteredOn(route -> !PAGES.contains(route))
        .containsExactlyInAnyOrderElementsOf(
            api.operations().stream().map(Operation::route).toList());
  }

  @Test
  @Order(1)
  void tablesAreMadeFromTheExamples() throws Exception {
    api.succeed("validateSchema", "addSchema", "updateSchema");
    api.succeed("validateTable", "addTable", "updateTable", "ingestFromFile");
    api.call("addTable").expect(409);
    api.call("addSchema").with("override", "false").expect(409);
    api.call("deleteSchema").expect(409);
    api.succeed("validateTableConfigs", "addTableConfigs");
    api.call("updateTableConfigs").with("table", "clicks").succeed();
    api.call("deleteTableConfigs").with("table", "clicks").succeed();
  }

  @Test
  @Order(2)
  void tasksAreStoppedWhileThereIsNoMinion() throws Exception {
    api.known.put("id", api.call("submitCompaction").succeed().get("task").asText());
    api.succeed("listCompactions", "getCompactionReports", "shutDownCompaction");
    api.succeed("submitCompaction", "shutDownCompactions");
    api.known.put("task", api.call("executeTask").succeed().get("pageViews_OFFLINE").asText());
    api.succeed("getTaskDetails", "getTaskOverview", "cancelTask", "cancelTaskByPut", "deleteTask");
    api.succeed("stopQueue", "getQueueState");
    api.call("scheduleTasks").expect(409);
    api.succeed("resumeQueue");
  }

  @Test
  @Order(3)
  void everyGetAnswersOnceThereIsSomethingToShow() throws Exception {
    servers.startMinion();
    assertThat(api.call("previewTask").succeed().get("losses")).isNotEmpty();
    String task = api.call("scheduleTasks").succeed().get("MergeRollupTask").asText();
    api.known.put("task", task);
    awaitText("COMPLETED", () -> api.call("getTaskState").succeed());
    api.succeed("saveAutoCompaction", "saveDataSourceConfig", "setClusterConfigs");
    api.succeed("setCompactionSlots", "setCompactionCapacity");
    api.known.put("segment", liveSegment().get("name").asText());
    for (JsonNode instance : api.call("listInstances").succeed().get("instances")) {
      api.known.put("instance", instance.asText());
      api.succeed("getInstance");
    }

    for (Operation operation : api.operations()) {
      if (operation.method().matches("GET|HEAD") && !operation.id().startsWith("run")) {
        api.succeed(operation.id());
      }
    }
    api.call("getTaskDetails").with("verbosity", "1").succeed();
    api.call("downloadSegment").with("Range", "bytes=0-3").expect(206);
    api.call("downloadSegment").with("Range", "bytes=999999-").expect(416);
    api.call("getCompactionStatuses").body("[\"" + api.known.get("id") + "\"]").succeed();
    assertThat(api.call("query").succeed().at("/resultTable/rows").toString())
        .isEqualTo("[[\"/docs\",7],[\"/home\",21]]");
    assertThat(api.call("queryByGet").with("sql", "select").succeed().get("exceptions")).hasSize(1);
  }

  @Test
  @Order(4)
  void rightsAreAsDescribed() throws Exception {
    for (Operation operation : api.operations()) {
      String rights = operation.json().get("x-rights").asText();
      api.call(operation.id()).by("").expect(rights.equals("anyone") ? 200 : 401);
      api.call(operation.id()).by(READER).expect(rights.equals("admin") ? 403 : 200);
    }
  }

  @Test
  @Order(5)
  void aMistakeIsRefusedAndChangesNothing() throws Exception {
    JsonNode before = api.call("getSnapshot").succeed();
    SoftAssertions all = new SoftAssertions();
    for (Operation operation : api.operations()) {
      String id = operation.id();
      for (JsonNode parameter : operation.parametersIn("query")) {
        String name = parameter.get("name").asText();
        JsonNode schema = parameter.get("schema");
        if (schema.has("enum") || !schema.get("type").asText().matches("string|array")) {
          all.check(() -> api.call(id).with(name, "ture").expect(400));
        }
        // Empty SQL is a query that fails, which is a 200.
        if (parameter.get("required").asBoolean() && !name.equals("sql")) {
          all.check(() -> api.call(id).with(name, "").expect(400));
        }
      }
      for (JsonNode parameter : operation.parametersIn("path")) {
        String name = parameter.get("name").asText();
        if (operation.json().get("responses").has("404")) {
          Call call = api.call(id).with(name, "no <such> näme");
          all.check(() -> assertThat(call.send().status()).as("%s", call).isIn(400, 404));
        }
      }
      if (operation.json().has("requestBody")) {
        for (String body : List.of("{\"a\": ", "7", "{\"a\": {\"b\": [null]}} {}")) {
          all.check(() -> api.call(id).body(body).expect(400));
        }
      }
    }
    all.check(() -> api.call("scheduleTasks").with("table", "other").expect(400));
    all.check(() -> api.call("runPeriodicTask").with("table", "other").expect(400));
    all.check(() -> api.call("listCompactions").with("dataSource", "other").expect(400));
    String misspelt = "{'taskType': 'MergeRollupTask', 'tableName': 'pageViews', 'configs': {}}";
    all.check(() -> api.call("executeTask").body(misspelt.replace('\'', '"')).expect(400));

    all.assertAll();
    assertThat(api.call("getSnapshot").succeed()).isEqualTo(before);
  }

  @Test
  @Order(6)
  void aMergeIsUndone() throws Exception {
    api.succeed("undoTask");
    api.call("undoTask").with("dryRun", "false").succeed();
    assertThat(api.call("listHolds").succeed().get("holds")).hasSize(1);
    api.succeed("getTableOverview", "getAutoCompactionStatus", "releaseHolds");
    api.succeed("deleteAutoCompaction", "saveAutoCompaction", "deleteDataSourceConfig");
  }

  @Test
  @Order(7)
  void segmentsArePushedAndReplaced() throws Exception {
    api.known.put("segment", liveSegment().get("name").asText());
    byte[] file = api.call("downloadSegment").expect(200).body().toByteArray();
    api.succeed("deleteSegment");
    api.call("pushSegments").body(file).succeed();
    api.call("pushSegmentsV1").body(file).succeed();
    api.call("pushSegmentArchive").body(zipped(file)).succeed();
    api.succeed("deleteSegments");

    String entry = "segmentLineageEntryId";
    api.known.put(entry, api.call("startReplacement").succeed().get(entry).asText());
    loadUnderTheExamplesName();
    api.succeed("endReplacement", "getLineage", "revertReplacement");
  }

  @Test
  @Order(8)
  void aDamagedSegmentIsQuarantinedAndDropped() throws Exception {
    api.succeed("runPeriodicTask", "runPeriodicTaskByGet");
    String entry = "segmentLineageEntryId";
    api.known.put(entry, api.call("startReplacement").succeed().get(entry).asText());
    loadUnderTheExamplesName();
    api.succeed("endReplacement");
    Files.writeString(Path.of(URI.create(liveSegment().get("uri").asText())), "damaged");

    assertThat(api.call("verifyTable").succeed().get("problems")).hasSize(1);
    api.succeed("getQuarantine", "getTableHealth", "retryQuarantined", "dropQuarantined");
  }

  @Test
  @Order(9)
  void allIsDeletedAndRestored() throws Exception {
    api.succeed("deleteWatermarks", "getWatermarks", "cleanUpTasks", "deleteTasks");
    api.succeed("deleteClusterConfig");
    byte[] backup = api.call("backUp").expect(200).body().toByteArray();
    api.call("restore").body(backup).expect(409);
    api.succeed("deleteTable", "deleteSchema");
    assertThat(api.call("restore").body(backup).succeed().get("tables").asInt()).isOne();
    api.succeed("adoptStore");
  }

  @Test
  @Order(10)
  void anIcebergTableIsAttached() throws Exception {
    // The example's catalog is not one that this controller may call.
    api.call("attachTables").expect(400);
    String order =
        "{'name': 'events', 'settings': {'uri': '%s', 'table': '%s', 'catalog.token': '%s'}}";
    api.call("attachTables")
        .body(order.replace('\'', '"').formatted(lake.uri, lake.addEmptyTable(), Lake.TOKEN))
        .succeed();
    for (String id : List.of("getSnapshot", "getTableHealth", "getTableOverview")) {
      api.call(id).with("table", "events").succeed();
    }
  }

  @Test
  @Order(11)
  void everyCallHasSucceededAndReadItsDescribedParameters() {
    SoftAssertions all = new SoftAssertions();
    for (Operation operation : api.operations()) {
      all.assertThat(api.succeeded.contains(operation.id()))
          .as("the tour has made the call %s", operation.id())
          .isTrue();
      all.assertThat(routes.parametersRead.get(operation.route()))
          .as("what %s reads", operation.route())
          .containsExactlyInAnyOrderElementsOf(
              operation.parametersIn("query").stream()
                  .map(parameter -> parameter.get("name").asText())
                  .collect(toSet()));
    }
    all.assertAll();
  }

  private static JsonNode liveSegment() throws Exception {
    return api.call("getSnapshot").succeed().requiredAt("/segments/0");
  }

  private static void loadUnderTheExamplesName() throws Exception {
    api.call("ingestFromFile")
        .with(
            "batchConfigMapStr",
            """
            {"segmentNameGenerator.type": "fixed",
             "segmentNameGenerator.configs.segment.name": "corrected"}\
            """)
        .succeed();
  }

  private static void awaitText(String text, Callable<JsonNode> answer) {
    await().atMost(Duration.ofMinutes(1)).until(answer, json -> json.asText().equals(text));
  }

  private static byte[] zipped(byte[] file) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.putNextEntry(new ZipEntry("sent"));
      zip.write(file);
    }
    return bytes.toByteArray();
  }
}
