package dev.cuvee.it.cluster;

import static dev.cuvee.it.cluster.S3Relay.Fault.CUT;
import static dev.cuvee.it.cluster.S3Relay.Fault.EXPIRED;
import static dev.cuvee.it.cluster.S3Relay.Fault.SLOW_DOWN;
import static dev.cuvee.it.cluster.S3Server.KEY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.DirectAccess;
import dev.cuvee.controller.state.deepstore.DirectAccess.UnknownUploadException;
import dev.cuvee.controller.state.deepstore.S3Settings;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.FileDigest;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.SignedRequest;
import dev.cuvee.proto.client.Cluster;
import dev.cuvee.proto.client.ControllerLink;
import dev.cuvee.proto.client.PartUpload;
import dev.cuvee.proto.client.SegmentTransfer;
import dev.cuvee.proto.security.Security;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The contract on a real S3 server, what only S3 has, and a cluster on it. */
class S3StoreTest extends DeepStoreContract {
  @TempDir static Path base;
  private static S3Server s3;
  private String dataDir;

  @BeforeAll
  static void startServer() throws IOException {
    s3 = new S3Server(base);
  }

  @AfterAll
  static void stopServer() {
    s3.close();
  }

  @BeforeEach
  void open() throws IOException {
    String prefix = "some/" + UUID.randomUUID();
    root = s3.bucket.resolve(prefix);
    dataDir = "s3://bucket/" + prefix;
    S3Settings usual = S3Settings.from(dataDir, S3Server.settings(s3.port));
    store =
        new S3Settings(
                usual.bucket(),
                usual.prefix(),
                usual.region(),
                usual.endpoint(),
                usual.pathStyle(),
                usual.keys(),
                usual.writeHeaders(),
                /* copyPartBytes= */ 6 << 20)
            .open(InstantSource.system());
  }

  @Test
  void aSignedWriteTakesOnlyItsOwnBytesAndNoneIsSignedOnceTheFileIsStored() throws IOException {
    DirectAccess direct = store.direct().orElseThrow();
    Path right = Files.writeString(folder.resolve("right"), "right");
    FileDigest digest = PartUpload.digest(right);
    String file = direct.begin("t", "id", "a", digest);
    SignedRequest kept = direct.signPart(file, 0);
    assertThatIOException()
        .isThrownBy(() -> direct.finish(file, List.of()))
        .withMessageContaining("does not hold");
    direct.finish(file, PartUpload.send(right, digest, part -> kept));

    Path wrong = Files.writeString(folder.resolve("wrong"), "wrong");
    FileDigest other = PartUpload.digest(wrong);
    String otherMd5 =
        direct.signPart(direct.begin("t", "id", "b", other), 0).getHeadersOrThrow("content-md5");
    for (SignedRequest late :
        List.of(kept, kept.toBuilder().putHeaders("content-md5", otherMd5).build())) {
      assertThat(put(late, "wrong")).isIn(400, 403);
    }
    assertThat(read(file)).asString().isEqualTo("right");
    assertThatThrownBy(() -> direct.signPart(file, 0)).isInstanceOf(UnknownUploadException.class);
  }

  @Test
  void aSignedWriteCarriesTheEncryptionThatWasAskedFor() throws IOException {
    Map<String, String> settings = S3Server.settings(s3.port);
    settings.put(KEY + "serverSideEncryption", "aws:kms");
    DirectAccess direct =
        S3Settings.from(dataDir, settings).open(InstantSource.system()).direct().orElseThrow();
    FileDigest digest = PartUpload.digest(Files.writeString(folder.resolve("a"), "a"));
    String file = direct.begin("t", "id", "a", digest);

    assertThat(direct.signPart(file, 0).getHeadersMap())
        .containsOnlyKeys("content-md5", "x-amz-server-side-encryption")
        .containsValue("aws:kms");
    assertThat(direct.signRead("t", file, false).getHeadersMap()).isEmpty();
  }

  @Test
  void anUnfinishedUploadIsAbortedOnlyOnceItIsOld() throws IOException {
    String file = sendOnePartOfTwo("t", "id");

    store.abortUploadsBefore(Instant.now().minusSeconds(3600));
    assertThat(unfinishedUploads()).contains(file);
    store.abortUploadsBefore(Instant.now().plusSeconds(3600));
    assertThat(unfinishedUploads()).doesNotContain(file);
  }

  @Test
  void anErasureAbortsTheUnfinishedUploadsOfItsTable() throws IOException {
    InstantSource clock = InstantSource.system();
    Catalog catalog =
        TestCatalog.open(new MemoryStore(), clock, (type, table, fromMs, now) -> Map.of());
    TestCatalog.addTable(
        catalog,
        """
        {"schemaName": "t", "dimensionFieldSpecs": [{"name": "user", "dataType": "STRING"}]}
        """,
        """
        {"tableName": "t", "tableType": "OFFLINE"}
        """);
    String own = sendOnePartOfTwo("t", catalog.table("t").id());
    String other = sendOnePartOfTwo("t2", "id");

    new RetentionManager(
            catalog, store, folder.resolve("incoming"), clock, RetentionSettings.from(Map.of()))
        .erase("t");
    assertThat(unfinishedUploads()).contains(other).doesNotContain(own);
    store.delete("t2", other);
  }

  private String sendOnePartOfTwo(String table, String tableId) throws IOException {
    DirectAccess direct = store.direct().orElseThrow();
    Path part = Files.writeString(folder.resolve("part"), "part");
    FileDigest one = PartUpload.digest(part);
    String file =
        direct.begin(
            table, tableId, "a", one.toBuilder().addPartHashes(one.getPartHashes(0)).build());
    PartUpload.send(part, one, index -> direct.signPart(file, index));
    return file;
  }

  @ParameterizedTest
  @CsvSource({
    "controller.data.dir, s3://absent/prefix, NoSuchBucket",
    "controller.data.dir, s3://bucket/a/../b, s3://bucket/prefix",
    "controller.data.dir, s3://me:hunter2@bucket, s3://bucket/prefix",
    KEY + "secretKey, hunter2, SignatureDoesNotMatch",
    KEY + "accessKey, hunter2, InvalidAccessKeyId",
    KEY + "endpoint, http://me:hunter2@127.0.0.1, https://host:port",
    KEY + "roleArn, hunter2, unknown setting",
  })
  void aWrongSettingIsOneLineWithoutSecrets(String key, String value, String complaint) {
    Map<String, String> settings = S3Server.settings(s3.port);
    settings.put("controller.data.dir", dataDir);
    settings.put(key, value);
    assertThatThrownBy(
            () ->
                S3Settings.from(settings.get("controller.data.dir"), settings)
                    .open(InstantSource.system()))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(complaint)
        .hasMessageNotContainingAny("hunter2", S3Server.ACCESS_KEY, S3Server.SECRET_KEY, "\n");
  }

  @Test
  void aClusterLoadsMergesAnswersRetiresAndIsRestoredWhileBytesBypassTheController()
      throws Exception {
    Path backup = folder.resolve("backup");
    Map<String, String> settings;
    try (S3Relay relay = new S3Relay(s3.port)) {
      settings = S3Server.settings(relay.port());
      settings.put("controller.data.dir", dataDir);
      settings.put("controller.port", "0");
      try (Lifetime cluster = new Lifetime()) {
        Servers.Addresses at = new Servers(settings, cluster).startAll(folder.resolve("first"));
        Shell cuvee = new Shell("--controller", at.controller());
        cuvee.ok("table", "create", "t", "--from", csv(0));
        cuvee.ok("ingest", "t", csv(0), csv(1));
        ControllerClient rest = new ControllerClient(at.controller());
        JsonNode input = rest.get("/tables/t/snapshot").at("/segments/0");
        String inputFile = input.get("uri").asText().substring((dataDir + "/t/").length());

        relay.presignedBytes.set(0);
        relay.controllerBytes.set(0);
        relay.nextGets.addAll(List.of(EXPIRED, CUT, SLOW_DOWN));
        relay.nextPuts.addAll(List.of(CUT, EXPIRED, SLOW_DOWN));
        assertThat(cuvee.ok("schedule", "t", "--wait")).contains("After   segments: 1, rows: 40");
        assertThat(cuvee.ok("sql", "select count(distinct word) + 1 from t")).contains("40001");
        assertThat(relay.nextGets).isEmpty();
        assertThat(relay.nextPuts).isEmpty();
        long tableBytes = rest.get("/tables/t/snapshot").at("/segments/0/bytes").asLong();
        // The minion read the table and wrote it, and the broker read it.
        assertThat(relay.presignedBytes).hasValueGreaterThan(3 * tableBytes);
        assertThat(relay.controllerBytes).hasValueLessThan(tableBytes / 5);

        rest.get("/periodictask/run?taskname=RetentionManager");
        Path trashed = root.resolve("Deleted_Segments/t/" + inputFile);
        assertThat(root.resolve("t").toFile().list()).hasSize(1);
        ByteArrayOutputStream download = new ByteArrayOutputStream();
        rest.download("GET", "/segments/t/" + inputFile, download);
        assertThat(trashed).hasBinaryContent(download.toByteArray());
        checkFetches(at, inputFile, download.toByteArray());
        cuvee.ok("backup", backup);
      }
    }
    settings.putAll(S3Server.settings(s3.port));
    try (Lifetime cluster = new Lifetime()) {
      Servers.Addresses at = new Servers(settings, cluster).startAll(folder.resolve("second"));
      Shell cuvee = new Shell("--controller", at.controller());
      assertThat(cuvee.ok("restore", backup)).contains("segments: 1, rows: 40");
      assertThat(cuvee.ok("compact", "t", "--segment-granularity", "hour", "--wait"))
          .contains("segments: 2");
      assertThat(cuvee.ok("sql", "select count(distinct word) + 1 from t")).contains("40001");
      checkQuarantine(cuvee, at);
      cuvee.ok("table", "create", "later", "--from", csv(0));
      cuvee.ok("ingest", "later", csv(0));
    }
    Path loaded = MoreFiles.listFiles(root.resolve("later")).get(0);
    Files.copy(loaded, loaded.resolveSibling("stray-" + loaded.getFileName()));
    try (Lifetime cluster = new Lifetime()) {
      Servers.Addresses at = new Servers(settings, cluster).startAll(folder.resolve("third"));
      assertThat(new Shell("--controller", at.controller()).ok("restore", "--table", "later"))
          .contains("segments: 1, rows: 20", "does not name: 1");
      assertThat(root.resolve("Unsettled.Segments/later/stray-" + loaded.getFileName())).exists();
    }
  }

  private void checkQuarantine(Shell cuvee, Servers.Addresses at) throws IOException {
    String snapshot = new ControllerClient(at.controller()).get("/tables/t/snapshot").toString();
    Path object;
    try (Stream<Path> objects = Files.list(root.resolve("t"))) {
      object =
          objects
              .filter(o -> snapshot.contains(o.getFileName().toString()))
              .findAny()
              .orElseThrow();
    }
    byte[] whole = Files.readAllBytes(object);
    byte[] flipped = whole.clone();
    flipped[whole.length / 2] ^= 1;
    Files.write(object, flipped);
    assertThat(cuvee.run("compact", "t", "--segment-granularity", "day", "--wait")).isOne();
    assertThat(cuvee.err).contains("is quarantined: column 'word' fails its checksum");
    assertThat(cuvee.run("verify", "t")).isOne();

    Files.write(object, whole);
    assertThat(cuvee.ok("verify", "t")).contains("segments: 2, rows: 40000");
  }

  /** A file in the trash can be fetched, but not through the controller. */
  private static void checkFetches(Servers.Addresses at, String file, byte[] content)
      throws IOException {
    Cluster cluster = new Cluster(at.zooKeeper(), Cluster.DEFAULT_NAME, Security.from(Map.of()));
    try (ControllerLink link = ControllerLink.open(cluster)) {
      FileRange range = FileRange.newBuilder().setFile(file).setOffset(7).setLength(1).build();
      List<Byte> fetched = new ArrayList<>();
      link.segments()
          .fetch("t", List.of(range), (index, offset, bytes) -> fetched.add(bytes.get()));
      assertThat(fetched).containsExactly(content[7]);

      Map<FileRange, String> complaints =
          Map.of(
              range.toBuilder().setLength(content.length).build(), "cut short",
              range.toBuilder().setFile("absent").build(), "no such file",
              range.toBuilder().setFile("../x").build(), "cannot name");
      complaints.forEach(
          (wrong, complaint) ->
              assertThatIOException()
                  .isThrownBy(() -> link.segments().fetch("t", List.of(wrong), (i, o, b) -> {}))
                  .withMessageContaining(complaint)
                  .withMessageNotContaining("X-Amz"));
      SegmentTransfer relayed = new SegmentTransfer(link.control(), false);
      assertThatIOException()
          .isThrownBy(() -> relayed.fetch("t", List.of(range), (i, o, b) -> {}))
          .withMessageContaining("UNIMPLEMENTED");
    }
  }

  private Path csv(int hour) throws IOException {
    Random random = new Random(hour);
    List<String> lines = new ArrayList<>(List.of("time,word,n"));
    for (int row = 0; row < 20_000; row++) {
      lines.add(
          "2024-03-01 1%d:00,w%s,1"
              .formatted(hour, new UUID(random.nextLong(), random.nextLong())));
    }
    return Files.write(folder.resolve(hour + ".csv"), lines);
  }

  private static int put(SignedRequest signed, String body) throws IOException {
    HttpURLConnection http =
        (HttpURLConnection) URI.create(signed.getUrl()).toURL().openConnection();
    http.setRequestMethod("PUT");
    http.setDoOutput(true);
    signed.getHeadersMap().forEach(http::setRequestProperty);
    http.getOutputStream().write(body.getBytes(UTF_8));
    return http.getResponseCode();
  }

  /** The server keeps their parts as files, named after the object. */
  private String unfinishedUploads() throws IOException {
    try (Stream<Path> files = Files.walk(s3.bucket)) {
      return files.toList().toString();
    }
  }
}
