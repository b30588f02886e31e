package dev.cuvee.controller.state.deepstore;

import static java.time.temporal.ChronoUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.within;

import dev.cuvee.proto.FileDigest;
import dev.cuvee.proto.SignedRequest;
import dev.cuvee.proto.client.PartUpload;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What requests to S3 carry, and the way that they take. */
@Timeout(120)
class S3RequestsTest {
  @TempDir static Path folder;
  private static S3Server s3;
  private S3Relay relay;

  /** Runs in a process of its own, since a test cannot change its environment. */
  static final class Upload {
    private Upload() {}

    public static void main(String[] arguments) throws IOException {
      upload(open(Integer.parseInt(arguments[0])), Path.of(arguments[1]));
      System.exit(0);
    }
  }

  @BeforeAll
  static void startServer() throws IOException {
    s3 = new S3Server(folder);
  }

  @AfterAll
  static void stopServer() {
    s3.close();
  }

  @BeforeEach
  void startRelay() throws IOException {
    relay = new S3Relay(s3.port);
  }

  @AfterEach
  void stopRelay() throws IOException {
    relay.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void presignedRequestsTakeTheProxyThatTheSdkTakes(boolean exempt) throws Exception {
    Path log = folder.resolve("upload.log");
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Upload.class.getName(),
            "" + s3.port,
            folder.toString());
    command.environment().keySet().removeIf(name -> name.matches("(?i).*_proxy"));
    command.environment().put("HTTP_PROXY", "http://me:word@127.0.0.1:" + relay.port());
    command.environment().put("NO_PROXY", exempt ? "127.0.0.1" : "elsewhere.test");

    int code = command.redirectErrorStream(true).redirectOutput(log.toFile()).start().waitFor();

    assertThat(code).as(Files.readString(log)).isZero();
    if (exempt) {
      assertThat(relay.requests).isEmpty();
    } else {
      assertThat(relay.requests).anyMatch(request -> request.contains("list-type=2"));
      assertThat(relay.requests)
          .filteredOn(request -> request.contains("X-Amz-Signature="))
          .singleElement()
          .asString()
          .containsIgnoringCase("Proxy-Authorization: Basic bWU6d29yZA==");
    }
  }

  @Test
  void theClusterMarkerCarriesTheMd5ThatObjectLockRequires() throws IOException {
    open(relay.port()).mark("some-id");

    assertThat(String.join("", relay.requests).toLowerCase(Locale.ROOT))
        .containsPattern("(?s)put /bucket/p/.cluster-some-id.*content-md5: ");
  }

  @Test
  void requestsAreSignedByS3sClock() throws IOException {
    // The real server takes a signature that is this far off, and so can check the rest of it.
    relay.clockShift = Duration.ofMinutes(-9);
    DeepStore store = open(relay.port());
    String file = upload(store, folder);
    DirectAccess direct = store.direct().orElseThrow();
    SignedRequest read = direct.signRead("t", file, false);
    assertIsSignedByShiftedClock(read);
    try (InputStream content = URI.create(read.getUrl()).toURL().openStream()) {
      assertThat(content).hasContent("some rows");
    }

    relay.clockShift = Duration.ofHours(3);
    store.list("t", "id");
    assertIsSignedByShiftedClock(direct.signRead("t", file, false));
  }

  /** The SDK looks these up by name when it meets such a profile. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "sso.auth.SsoProfileCredentialsProviderFactory",
        "ssooidc.SsoOidcProfileTokenProviderFactory",
        "signin.auth.LoginProfileCredentialsProviderFactory"
      })
  void eachKindOfProfileHasItsLibrary(String factory) {
    assertThatNoException()
        .isThrownBy(
            () ->
                Class.forName("software.amazon.awssdk.services." + factory)
                    .getConstructor()
                    .newInstance());
  }

  private void assertIsSignedByShiftedClock(SignedRequest request) {
    String date = request.getUrl().replaceFirst(".*X-Amz-Date=(\\w+).*", "$1");
    assertThat(DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmssX").parse(date, Instant::from))
        .isCloseTo(Instant.now().plus(relay.clockShift), within(3, MINUTES));
  }

  private static DeepStore open(int port) throws IOException {
    return S3Settings.from("s3://bucket/p", S3Server.settings(port)).open(InstantSource.system());
  }

  private static String upload(DeepStore store, Path scratch) throws IOException {
    DirectAccess direct = store.direct().orElseThrow();
    Path local = Files.writeString(scratch.resolve("rows"), "some rows");
    FileDigest digest = PartUpload.digest(local);
    String file = direct.begin("t", "id", "a b", digest);
    direct.finish(file, PartUpload.send(local, digest, part -> direct.signPart(file, part)));
    return file;
  }
}
