package dev.cuvee.it.cluster;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When a cluster in one process serves SQL, and what its broker needs of its cache folder. */
class StartTest {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private final Lifetime lifetime = new Lifetime();
  @TempDir private Path folder;

  @AfterEach
  void stop() {
    lifetime.close();
  }

  @Test
  void sqlWorksAsSoonAsTheClusterIsHealthy() throws Exception {
    int port = freePort();
    String url = "http://127.0.0.1:" + port;
    FutureTask<String> starting = new FutureTask<>(() -> start(port));
    new Thread(starting).start();
    try {
      await()
          .pollInterval(Duration.ofMillis(1))
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .until(() -> status(url + "/health") == 200);
      assertThat(status(url + "/sql?sql=select+1")).isEqualTo(200);
    } finally {
      starting.get();
    }
  }

  /** A test cannot mount a disk. A link stands in for one, and must stay as a mount point must. */
  @Test
  void theCacheFolderAndWhatOthersKeepInItAreNeverRemoved() throws Exception {
    Path foreign = Files.createDirectories(folder.resolve("disk/lost+found"));
    Path cache = Files.createDirectories(folder.resolve("data")).resolve("broker-cache");
    Files.createSymbolicLink(cache, foreign.getParent());

    start(0);
    lifetime.close();

    assertThat(cache).isSymbolicLink();
    assertThat(foreign.getParent().toFile().list()).containsExactly("lost+found");
  }

  @Test
  void aBrokerWhoseCacheWasEmptiedFetchesAgain() throws Exception {
    Shell cuvee = new Shell("--controller", start(0));
    Path rows = Shell.write(folder.resolve("a.csv"), "time,n", "2024-06-01 08:00,731");
    cuvee.ok("table", "create", "t", "--from", rows);
    cuvee.ok("ingest", "t", rows);
    assertThat(cuvee.ok("sql", "select n from t")).contains("731");

    MoreFiles.deleteDirectoryContents(folder.resolve("data/broker-cache"), ALLOW_INSECURE);

    assertThat(cuvee.ok("sql", "select n from t")).contains("731");
  }

  private String start(int port) throws Exception {
    Servers servers = new Servers(Map.of("controller.port", "" + port), lifetime);
    return servers.startAll(folder.resolve("data")).controller();
  }

  private static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  private static int status(String url) throws Exception {
    return HTTP.send(HttpRequest.newBuilder(URI.create(url)).build(), BodyHandlers.discarding())
        .statusCode();
  }
}
