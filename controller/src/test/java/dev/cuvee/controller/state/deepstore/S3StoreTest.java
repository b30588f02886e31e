package dev.cuvee.controller.state.deepstore;

import static dev.cuvee.controller.state.deepstore.S3Server.KEY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.DirectAccess.UnknownUploadException;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.FileDigest;
import dev.cuvee.proto.SignedRequest;
import dev.cuvee.proto.client.PartUpload;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The contract on a real S3 server, and what only S3 has. */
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
