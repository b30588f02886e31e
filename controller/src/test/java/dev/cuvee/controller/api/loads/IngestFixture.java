package dev.cuvee.controller.api.loads;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cuvee.controller.api.rest.RestServer;
import dev.cuvee.controller.api.segments.ReplacementRoutes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.HistoryRemoval;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.controller.work.load.Publisher;
import dev.cuvee.controller.work.load.UploadLoader;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.security.Security;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The ingestion routes on a real server, catalog and deep store, with one table, {@code t}. */
public final class IngestFixture implements AutoCloseable {
  public static final String SCHEMA =
      """
      {"schemaName": "t",
       "metricFieldSpecs": [{"name": "n", "dataType": "LONG"}],
       "dateTimeFieldSpecs": [
         {"name": "day", "dataType": "INT", "format": "EPOCH|DAYS", "granularity": "DAYS"}]}
      """;
  public static final String CONFIG =
      """
      {"tableName": "t", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "day"}}
      """;
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Upload(String name, byte[] content) {}

  record Answer(int code, JsonNode body) {
    List<String> outcomes() {
      return body.findValuesAsText("outcome");
    }

    String error() {
      return code + " " + body.path("error").asText();
    }
  }

  private final MemoryStore metadata = new MemoryStore();
  final Catalog catalog =
      TestCatalog.open(
          metadata, InstantSource.system(), (type, table, changedFromMs, now) -> Map.of());
  final RetentionManager retention;
  private final Path folder;
  private final LocalDeepStore store;
  private final RestServer server;

  IngestFixture(Path folder) throws IOException {
    this.folder = folder;
    InstantSource clock = InstantSource.system();
    store = new LocalDeepStore(folder.resolve("store"), clock);
    retention =
        new RetentionManager(
            catalog, store, folder.resolve("incoming"), clock, RetentionSettings.from(Map.of()));
    server =
        new RestServer(
            List.of(
                new IngestRoutes(
                    catalog,
                    new UploadLoader(new Publisher(catalog, store, clock)),
                    folder.resolve("tmp"),
                    clock),
                new ReplacementRoutes(catalog, store, retention)),
            Security.NONE);
    server.start("127.0.0.1", 0);
    TestCatalog.addTable(catalog, SCHEMA, CONFIG);
  }

  /** A CSV file of rows such as {@code 19001,5}. */
  static Upload csv(String name, String... rows) {
    return new Upload(name, ("day,n\n" + String.join("\n", rows)).getBytes(UTF_8));
  }

  /** The segment that a job builds from the file at {@code path}. It always proposes one name. */
  Upload segment(String path, String... rows) throws IOException {
    Path input = Files.write(folder.resolve("input"), csv(path, rows).content());
    Path output = folder.resolve("output");
    new SegmentBuilder(table().config(), "csv", Map.of())
        .build(InputFile.of(input), "file:" + path, output);
    return new Upload("t_0.parquet", Files.readAllBytes(output));
  }

  Answer ingest(String batchConfig, Upload... files) throws Exception {
    String config = URLEncoder.encode(batchConfig.replace('\'', '"'), UTF_8);
    return postForm(
        "/ingestFromFile?tableNameWithType=t_OFFLINE&batchConfigMapStr=" + config, files);
  }

  Answer push(Upload... segments) throws Exception {
    return post(
        "/v2/segments/batch?tableName=t&count=" + segments.length,
        "application/zip",
        zip(segments));
  }

  static byte[] zip(Upload... files) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(body)) {
      for (int i = 0; i < files.length; i++) {
        zip.putNextEntry(new ZipEntry(i + "/" + files[i].name()));
        zip.write(files[i].content());
      }
    }
    return body.toByteArray();
  }

  Answer postForm(String path, Upload... files) throws Exception {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (Upload file : files) {
      String head =
          "--BORDER\r\nContent-Disposition: form-data; name=\"file\"; filename=\"%s\"\r\n\r\n";
      body.write(head.formatted(file.name()).getBytes(UTF_8));
      body.write(file.content());
      body.write("\r\n".getBytes(UTF_8));
    }
    body.write("--BORDER--\r\n".getBytes(UTF_8));
    return post(path, "multipart/form-data; boundary=BORDER", body.toByteArray());
  }

  Answer post(String path, String contentType, byte[] body, String... headers) throws Exception {
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + path))
            .header("Content-Type", contentType)
            .POST(BodyPublishers.ofByteArray(body));
    if (headers.length > 0) {
      request.headers(headers);
    }
    var response = HTTP.send(request.build(), BodyHandlers.ofString());
    return new Answer(response.statusCode(), new ObjectMapper().readTree(response.body()));
  }

  TableSnapshot table() {
    return catalog.table("t");
  }

  List<SegmentRecord> live() {
    return List.copyOf(table().liveSegments());
  }

  /** The values of {@code n} in the live segments' stored files. */
  List<Long> values() throws IOException {
    List<Long> values = new ArrayList<>();
    for (SegmentRecord segment : live()) {
      var vector =
          SegmentReader.open(Path.of(store.uri("t", segment.getFile())))
              .read(table().config().segmentSchema().column("n"));
      for (int row = 0; row < vector.rowCount(); row++) {
        values.add(vector.values()[row]);
      }
    }
    return values;
  }

  /** The files in the deep store and in the scratch folder. */
  long filesOnDisk() throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths
          .filter(path -> Files.isRegularFile(path) && !path.getParent().equals(folder))
          .count();
    }
  }

  /** Does to the catalog what a merge of all segments and then retention do. It moves no rows. */
  SegmentRecord mergeAndCleanUp(long roundedDownByMs) {
    List<SegmentRecord> inputs = live();
    long start = inputs.get(0).getStartMs();
    long end = inputs.stream().mapToLong(SegmentRecord::getEndMs).max().orElseThrow();
    SegmentRecord merged =
        SegmentRecord.newBuilder()
            .setName("merged")
            .setFile("merged.parquet")
            .setStartMs(start - roundedDownByMs)
            .setEndMs(end - roundedDownByMs)
            .setExpiryBasisMs(end)
            .build();
    catalog.update(
        tx -> {
          tx.swap(
              "t", new SegmentSwap(LineageEntry.Cause.REPLACE, inputs, List.of(merged), "", ""));
          for (LineageEntry entry : tx.table("t").lineage()) {
            new HistoryRemoval(tx, "t").forgetSegments(tx.table("t").hiddenBy(entry));
            new HistoryRemoval(tx, "t").forgetLineage(entry.getId());
          }
        });
    return live().get(0);
  }

  void restartCatalog() throws IOException {
    catalog.open(metadata, () -> {});
  }

  void deleteAll() {
    catalog.update(tx -> tx.swap("t", SegmentSwap.delete(live())));
  }

  @Override
  public void close() {
    server.close();
  }
}
