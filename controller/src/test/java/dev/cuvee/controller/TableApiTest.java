package dev.cuvee.controller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Ticker;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.MergeMark;
import dev.cuvee.proto.SegmentRecord;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Schemas, tables and segments over HTTP. JSON is written with single quotes. */
class TableApiTest {
  private static final long DAY_MS = 1_642_377_600_000L;
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir private static Path dataDir;
  private static TestingServer zooKeeper;
  private static Controller controller;

  @BeforeAll
  static void start() throws Exception {
    String host = InetAddress.getLoopbackAddress().getHostAddress();
    Map<String, Object> onLoopback = Map.of("clientPortAddress", host);
    zooKeeper =
        new TestingServer(
            new InstanceSpec(null, -1, -1, -1, true, -1, -1, -1, onLoopback, host), true);
    controller =
        Controller.start(
            ControllerConfig.from(
                Map.of(
                    "controller.zk.str",
                    zooKeeper.getConnectString(),
                    "controller.port",
                    "0",
                    "controller.standalone",
                    "true",
                    "controller.data.dir",
                    dataDir.toString())),
            TaskTypes.onClassPath(),
            Ticker.systemTicker(),
            new PrometheusMeterRegistry(PrometheusConfig.DEFAULT),
            () -> true);
  }

  @AfterAll
  static void stop() throws IOException {
    controller.close();
    zooKeeper.close();
  }

  private static String schema(String name) {
    return ("{'schemaName': '%s', 'dimensionFieldSpecs': [{'name': 'città', 'dataType': 'INT'}],"
            + " 'metricFieldSpecs': [{'name': 'n', 'dataType': 'INT'}],"
            + " 'dateTimeFieldSpecs': [{'name': 'ts', 'dataType': 'TIMESTAMP'}]}")
        .formatted(name);
  }

  private static String table(String name, String mergeKeys) {
    return ("{'tableName': '%s', 'tableType': 'OFFLINE',"
            + " 'segmentsConfig': {'timeColumnName': 'ts', 'schemaName': 'x'},"
            + " 'task': {'taskTypeConfigsMap': {'MergeRollupTask':"
            + " {%s '1day.bucketTimePeriod': '1d'}}}}")
        .formatted(name, mergeKeys);
  }

  private static String both(String name, String mergeKeys) {
    return "{'tableName': '%s', 'schema': %s, 'offline': %s}"
        .formatted(name, schema(name), table(name, mergeKeys));
  }

  @Test
  void aSchemaIsAddedWidenedAndDeleted() throws Exception {
    assertThat(ok("POST /schemas", schema("s")))
        .isEqualTo(json("{'unrecognizedProperties': {}, 'status': 's successfully added'}"));
    refused("POST /schemas?override=false", schema("s"), 409, "already exists");
    refused("POST /schemas", schema("S"), 409, "letter case");
    refused("POST /schemas", "{bad", 400, "line 1");
    refused("PUT /schemas/s", schema("s").replace("città", "other"), 400, "'città' is missing");
    refused("PUT /schemas/s", schema("other"), 400, "other");
    refused("PUT /schemas/nope", schema("nope"), 404, "nope");

    ok("PUT /schemas/s", schema("s").replace("INT", "LONG"));
    assertThat(ok("GET /schemas/s", "").at("/dimensionFieldSpecs/0"))
        .isEqualTo(json("{'name': 'città', 'dataType': 'LONG', 'fieldType': 'DIMENSION'}"));
    ok("DELETE /schemas/s", "");
    refused("GET /schemas/s", "", 404, "not found");
  }

  @Test
  void aSchemaMayComeAsAMultipartFileOrField() throws Exception {
    for (String fileName : List.of("; filename='s.json'", "")) {
      String body =
          "--b\r\nContent-Disposition: form-data; name='any'%s\r\n\r\n%s\r\n--b--\r\n"
              .formatted(fileName, schema("parts"));
      HttpResponse<String> reply =
          send("POST /schemas", body, "Content-Type", "multipart/form-data; boundary=b");

      assertThat(reply.body()).contains("parts successfully added");
      assertThat(ok("GET /schemas/parts", "").toString()).contains("città");
    }
  }

  @Test
  void aMalformedMultipartBodyIsTheCallersMistake() throws Exception {
    HttpResponse<String> reply =
        send("POST /schemas", "junk", "Content-Type", "multipart/form-data; boundary=b");

    assertThat(json(reply.body())).isEqualTo(json("{'code': 400, 'error': 'bad multipart'}"));
  }

  @Test
  void aTableIsAddedEditedAndDeleted() throws Exception {
    refused("POST /tables", table("t", ""), 400, "Failed to find schema for table: t_OFFLINE");
    ok("POST /schemas", schema("t"));
    assertThat(ok("POST /tables/validate", table("t", "")).has("OFFLINE")).isTrue();
    refused("GET /tables/t", "", 404, "not found");
    assertThat(ok("POST /tables", table("t", "")))
        .isEqualTo(
            json(
                "{'unrecognizedProperties': {'/segmentsConfig/schemaName': 'x'},"
                    + " 'status': 'Table t_OFFLINE successfully added'}"));
    refused("POST /tables", table("t", ""), 409, "already exists");
    refused("DELETE /schemas/t", "", 409, "t_OFFLINE");
    refused("PUT /tables/t", table("t", "'1day.mergeType': 'wat',"), 400, "1day.mergeType");
    refused("PUT /tables/t", table("t", "'schedule': 'wat',"), 400, "cron schedule: wat");
    refused("PUT /tables/t", table("t", "").replace("MergeRollup", "Nope"), 400, "NopeTask");
    assertThat(ok("GET /tables/t", "").get("OFFLINE")).isEqualTo(json(table("t_OFFLINE", "")));

    ok("PUT /tables/t_OFFLINE", table("t", "'schedule': '0 */10 * ? * *',"));
    assertThat(ok("GET /tables", "").get("tables")).contains(json("'t'"));
    assertThat(ok("GET /tables/t/schema", "")).isEqualTo(ok("GET /schemas/t", ""));
    SegmentRecord segment = addSegment("t", "s0", List.of());
    ok("DELETE /tables/t", "");
    assertThat(dataDir.resolve("Deleted_Segments/t/" + segment.getFile())).exists();
    refused("DELETE /tables/t", "", 404, "not found");
  }

  @Test
  void aTableAndItsSchemaAreSavedTogetherOrNotAtAll() throws Exception {
    refused("POST /tableConfigs", both("c", "'dialy.mergeType': 'concat',"), 400, "dialy");
    refused("GET /schemas/c", "", 404, "not found");
    ok("POST /tableConfigs", both("c", "'n.aggregationType': 'avg',"));
    refused("POST /tableConfigs", both("c", ""), 400, "already exists");
    ok("PUT /tableConfigs/c", ok("GET /tableConfigs/c", "").toString());

    addSegment("c", "s0", List.of());
    refused("PUT /tableConfigs/c", both("c", ""), 400, "n.aggregationType cannot change");
    ok("DELETE /tableConfigs/c", "");
    refused("GET /schemas/c", "", 404, "not found");
  }

  @Test
  void replacedSegmentsAreListedUntilRetentionRuns() throws Exception {
    ok("POST /tableConfigs", both("m", ""));
    List<SegmentRecord> inputs =
        List.of(addSegment("m", "a 0", List.of()), addSegment("m", "a 1", List.of()));
    assertThat(send("GET /segments/m/lineage?type=OFFLINE", "").body()).isEmpty();
    String earlierLink = ok("GET /tables/m/snapshot", "").at("/segments/0/downloadUrl").asText();
    addSegment("m", "merged", inputs);

    assertThat(names("m?type=OFFLINE")).isEqualTo(json("['a 0', 'a 1', 'merged']"));
    assertThat(names("m_OFFLINE?excludeReplacedSegments=true")).isEqualTo(json("['merged']"));
    assertThat(names("m?endTimestamp=" + DAY_MS)).isEmpty();
    assertThat(ok("GET /segments/m/lineage?type=OFFLINE", "").findValue("segmentsFrom"))
        .isEqualTo(json("['a 0', 'a 1']"));
    JsonNode metadata = ok("GET /segments/m/a%200/metadata", "");
    assertThat(metadata.get("segment.start.time").textValue()).isEqualTo("" + DAY_MS);
    assertThat(metadata.get("segment.crc")).isEqualTo(ok("GET /segments/m/crc", "").get("a 0"));
    assertThat(fetch(metadata.get("segment.download.url").asText())).isEqualTo("rows of a 0");
    refused("DELETE /segments/m/a%200", "", 409, "replaced");

    ok("GET /periodictask/run?taskname=RetentionManager&tableName=m&type=OFFLINE", "");
    assertThat(names("m")).isEqualTo(json("['merged']"));
    assertThat(fetch(earlierLink)).isEqualTo("rows of a 0");
    refused("GET /segments/m/a%200", "", 404, "a 0");
    refused("GET /periodictask/run?taskname=Nope", "", 404, "Nope");
  }

  @Test
  void aSnapshotsFilesCanBeReadLocallyOrInRanges() throws Exception {
    ok("POST /tableConfigs", both("r", ""));
    addSegment("r", "s0", List.of());
    JsonNode segment = ok("GET /tables/r/snapshot", "").at("/segments/0");

    assertThat(Path.of(URI.create(segment.get("uri").asText()))).hasContent("rows of s0");
    assertThat(segment.get("startTimeMs").longValue()).isEqualTo(DAY_MS);
    HttpResponse<String> tail = send("GET /segments/r/s0", "", "Range", "bytes=-5");
    assertThat(tail.statusCode()).isEqualTo(206);
    assertThat(tail.body()).isEqualTo("of s0");
    assertThat(send("GET /segments/r/s0", "", "Range", "bytes=99-").statusCode()).isEqualTo(416);
    assertThat(send("HEAD /segments/r/s0", "").headers().firstValue("Content-Length"))
        .hasValue("10");
  }

  @Test
  void onlyTheSegmentsThatWereNamedAreDeleted() throws Exception {
    ok("POST /tableConfigs", both("d", ""));
    for (String name : List.of("s0", "s1", "s2", "s3")) {
      addSegment("d", name, List.of());
    }

    ok("DELETE /segments/d/s0", "");
    ok("DELETE /segments/d?type=OFFLINE&segments=s1", "");
    refused("DELETE /segments/d/s0", "", 404, "s0");
    refused("DELETE /segments/d?type=OFFLINE&segments=s2&segments=nope", "", 404, "nope");
    refused("DELETE /segments/d?type=OFFLINE&segment=s2", "", 400, "'segment'");
    refused("DELETE /segments/d?type=REALTIME", "", 404, "d_REALTIME");
    refused("DELETE /segments/d", "", 400, "type");
    assertThat(names("d")).isEqualTo(json("['s2', 's3']"));
    ok("DELETE /segments/d?type=offline", "");
    assertThat(names("d")).isEmpty();
    assertThat(dataDir.resolve("Deleted_Segments/d").toFile().list()).hasSize(4);
  }

  @Test
  void watermarksShowFromTheFirstScheduleCall() throws Exception {
    String metadata = "/tasks/MergeRollupTask/w_OFFLINE/metadata";
    ok("POST /tableConfigs", both("w", ""));
    addSegment("w", "s0", List.of());
    assertThat(ok("GET " + metadata, "")).isEmpty();

    ok("POST /tasks/schedule?taskType=MergeRollupTask&tableName=w_OFFLINE", "");
    assertThat(ok("GET " + metadata, ""))
        .isEqualTo(
            json(
                "{'id': 'w_OFFLINE', 'simpleFields': {'watermarkMs_1day': '1642464000000'},"
                    + " 'mapFields': {}, 'listFields': {}}"));
    ok("DELETE " + metadata, "");
    assertThat(ok("GET " + metadata, "")).isEmpty();
  }

  /** The routes never look into a file, so it holds a line of text. */
  private static SegmentRecord addSegment(String table, String name, List<SegmentRecord> replaced)
      throws IOException {
    Path content = Files.writeString(Files.createTempFile(dataDir, "new", ""), "rows of " + name);
    StoredFile file =
        new LocalDeepStore(dataDir, InstantSource.system())
            .put(table, "id", List.of(new NewFile(name, content)))
            .get(0);
    SegmentRecord.Builder builder =
        SegmentRecord.newBuilder()
            .setName(name)
            .setFile(file.name())
            .setCrc(file.crc())
            .setRows(5)
            .setStartMs(DAY_MS)
            .setEndMs(DAY_MS + 1);
    if (!replaced.isEmpty()) {
      builder.setMerge(MergeMark.getDefaultInstance());
    }
    SegmentSwap change = new SegmentSwap(Cause.REPLACE, replaced, List.of(builder.build()), "", "");
    controller.catalog().update(tx -> tx.swap(table, change));
    return builder.build();
  }

  private static JsonNode names(String tableAndQuery) throws Exception {
    return ok("GET /segments/" + tableAndQuery, "").at("/0/OFFLINE");
  }

  private static JsonNode ok(String call, String body) throws Exception {
    HttpResponse<String> reply = send(call, body);
    assertThat(reply.statusCode()).as("%s: %s", call, reply.body()).isEqualTo(200);
    return JSON.readTree(reply.body());
  }

  private static void refused(String call, String body, int status, String cause) throws Exception {
    HttpResponse<String> reply = send(call, body);
    assertThat(reply.statusCode()).as("%s: %s", call, reply.body()).isEqualTo(status);
    assertThat(JSON.readTree(reply.body()).get("error").asText()).contains(cause);
  }

  /** Labels the body as a form, as Pinot's tools and a plain {@code curl -d} do. */
  private static HttpResponse<String> send(String call, String body) throws Exception {
    return send(call, body, "Content-Type", "application/x-www-form-urlencoded");
  }

  private static HttpResponse<String> send(String call, String body, String header, String value)
      throws Exception {
    String[] parts = call.split(" ", 2);
    return HTTP.send(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + controller.port() + parts[1]))
            .method(parts[0], BodyPublishers.ofString(body.replace('\'', '"'), UTF_8))
            .header(header, value)
            .build(),
        BodyHandlers.ofString());
  }

  private static String fetch(String url) throws Exception {
    return HTTP.send(HttpRequest.newBuilder(URI.create(url)).build(), BodyHandlers.ofString())
        .body();
  }

  private static JsonNode json(String text) throws IOException {
    return JSON.readTree(text.replace('\'', '"'));
  }
}
