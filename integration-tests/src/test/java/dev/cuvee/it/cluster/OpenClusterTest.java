package dev.cuvee.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.cli.Shell;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What protects a cluster that has no credentials. */
class OpenClusterTest {
  private static final Lifetime CLUSTER = new Lifetime();
  private static final String RUN = "/periodictask/run?taskname=RetentionManager";
  private static final String LOCAL = "Host: localhost:1234";
  @TempDir static Path base;
  private static Servers.Addresses at;

  @BeforeAll
  static void startCluster() throws Exception {
    Map<String, String> settings =
        Map.of("controller.port", "0", "security.allowedHosts", "Proxy.example");
    at = new Servers(settings, CLUSTER).startAll(base.resolve("cluster"));
  }

  @AfterAll
  static void stopCluster() {
    CLUSTER.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Origin: http://site.example",
        "Origin: http://localhost:3000",
        "Origin: null",
        "Sec-Fetch-Site: cross-site",
        "Sec-Fetch-Site: same-site"
      })
  void anotherSitesPageIsRefused(String header) throws IOException {
    assertThat(status(at.controller(), "GET /tables", LOCAL, header)).isEqualTo(403);
    assertThat(status(at.controller(), "POST /tasks/schedule", LOCAL, header)).isEqualTo(403);
    assertThat(status(at.controller(), "GET " + RUN, LOCAL, header)).isEqualTo(403);
    assertThat(status(at.broker(), "GET /query/sql?sql=x", LOCAL, header)).isEqualTo(403);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "User-Agent: curl/8",
        "Origin: http://localhost:1234",
        "Sec-Fetch-Site: same-origin",
        "Sec-Fetch-Site: none"
      })
  void programsAndTheServersOwnPagesAreServed(String header) throws IOException {
    assertThat(status(at.controller(), "GET " + RUN, LOCAL, header)).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource({"segments=50%, 400", "segments=a&segments=%zz, 400", "segments=50%25, 404"})
  void aFilterThatCannotBeDecodedIsNotPassedOver(String filter, int status) throws IOException {
    assertThat(status(at.controller(), "DELETE /segments/t?type=OFFLINE&" + filter, LOCAL))
        .isEqualTo(status);
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET /tables/50%", "DELETE /segments/t/%zz"})
  void aMalformedPathIsRefusedInJson(String request) throws IOException {
    for (String server : List.of(at.controller(), at.broker())) {
      assertThat(answer(server, request, LOCAL))
          .contains("application/json")
          .containsPattern("\\{\"code\":400,\"error\":\"[A-Z].+\"}$");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "GET /, 200",
    "GET /console/pages/table.js, 200",
    "GET /console/absent.js, 404",
    "POST /, 403",
    "GET /overview/tables, 403",
    "GET /console/../tables, 403",
    "GET /console/ConsolePages.class, 403"
  })
  void anotherSiteReachesTheConsolesFilesAndNothingElse(String request, int status)
      throws IOException {
    assertThat(status(at.controller(), request, LOCAL, "Sec-Fetch-Site: cross-site"))
        .isEqualTo(status);
  }

  @Test
  void theConsoleServesNoOtherResourceOfTheJar() throws IOException {
    for (String file : List.of("ConsolePages.class", "..%2FController.class", "pages")) {
      assertThat(status(at.controller(), "GET /console/" + file, LOCAL)).isIn(400, 404);
    }
  }

  @Test
  void aBrowserThatNamesNoSiteMayReadButNotRunAnything() throws IOException {
    String browser = "User-Agent: Mozilla/5.0";
    assertThat(status(at.controller(), "GET /tables", LOCAL, browser)).isEqualTo(200);
    assertThat(status(at.controller(), "GET " + RUN, LOCAL, browser)).isEqualTo(403);
  }

  @ParameterizedTest
  @CsvSource({
    "site.example:9000, 403",
    "localhost.site.example, 403",
    "127.0.0.1.site.example, 403",
    "someword, 403",
    "LOCALHOST:9000, 200",
    "127.0.0.1:9000, 200",
    "[::1]:9000, 200",
    "proxy.example, 200"
  })
  void onlyNamesThatNoSiteCanOwnAreServed(String host, int status) throws IOException {
    assertThat(status(at.controller(), "GET /tables", "Host: " + host)).isEqualTo(status);
    assertThat(status(at.broker(), "GET /metrics", "Host: " + host)).isEqualTo(status);
    assertThat(status(at.controller(), "GET /health", "Host: " + host)).isEqualTo(200);
  }

  @Test
  void aStandbyIsServedUnderNamesThatTheLeaderDoesNotKnow() throws Exception {
    Map<String, String> settings =
        Map.of(
            "controller.port",
            "0",
            "controller.zk.str",
            at.zooKeeper(),
            "controller.data.dir",
            base.resolve("cluster/segments").toString(),
            "security.allowedHosts",
            "standby.example");
    String own = "Host: standby.example:9000";
    try (Lifetime lifetime = new Lifetime()) {
      String standby = new Servers(settings, lifetime).startController();

      assertThat(status(at.controller(), "GET /tables", own)).isEqualTo(403);
      assertThat(status(standby, "GET /tables", own)).isEqualTo(200);
      assertThat(status(standby, "GET " + RUN, own, "Origin: http://standby.example:9000"))
          .isEqualTo(200);
      assertThat(status(standby, "GET " + RUN, own, "Origin: http://site.example")).isEqualTo(403);
      assertThat(status(standby, "GET " + RUN, own, "User-Agent: Mozilla/5.0")).isEqualTo(403);
      assertThat(status(standby, "GET /tables", "Host: site.example")).isEqualTo(403);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"..%2Fzookeeper", "..%5Czookeeper", "%2Ftmp", "Deleted_Segments"})
  void aNameThatIsAPathLeadsNowhere(String name) throws IOException {
    for (String request :
        List.of(
            "GET /segments/%s/a.parquet", "GET /segments/t/%s", "DELETE /tables/%s?retention=0d")) {
      assertThat(status(at.controller(), request.formatted(name), LOCAL)).isIn(400, 404);
    }
  }

  /** The address is reserved for documentation, so no socket could be bound to it. */
  @ParameterizedTest
  @ValueSource(strings = {"controller", "broker", "minion", "zookeeper"})
  void aRoleBeyondLoopbackNeedsCredentials(String role) {
    assertThat(new Shell().refused(role, "--host", "192.0.2.1", "--data-dir", base.resolve(role)))
        .contains("192.0.2.1", "security.allowAnonymous=true");
  }

  /** By socket, because the JDK's clients set some of these headers themselves. */
  private static int status(String server, String request, String... headers) throws IOException {
    String answer = answer(server, request, headers);
    return Integer.parseInt(answer.substring("HTTP/1.1 ".length(), "HTTP/1.1 200".length()));
  }

  private static String answer(String server, String request, String... headers)
      throws IOException {
    URI uri = URI.create(server);
    try (Socket socket = new Socket(uri.getHost(), uri.getPort())) {
      String text =
          request
              + " HTTP/1.1\r\nConnection: close\r\n"
              + String.join("\r\n", headers)
              + "\r\n\r\n";
      socket.getOutputStream().write(text.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
