package dev.cuvee.controller;

import static dev.cuvee.controller.Clicks.TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Ticker;
import com.google.common.io.Closer;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.format.InvalidInputException;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A controller that does not lead, over real HTTP and ZooKeeper. */
@Timeout(120)
class StandbyTest {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static TestingServer zooKeeper;

  private final String cluster = UUID.randomUUID().toString();
  private final Closer started = Closer.create();
  @TempDir private Path folder;

  @BeforeAll
  static void startZooKeeper() throws Exception {
    zooKeeper = TestZooKeeper.start();
  }

  @AfterAll
  static void stopZooKeeper() throws IOException {
    zooKeeper.close();
  }

  @AfterEach
  void stop() throws IOException {
    started.close();
  }

  @Test
  void itTakesAnyRequestBeforeAndAfterTheLeaderGoes() throws Exception {
    Controller leader = start("store");
    leader.catalog().update(tx -> new DefinitionWriter(tx).putTable(Clicks.config(1)));
    Controller standby = start("store");
    assertThat(send(to(standby, "/health")).body()).isEqualTo("OK");
    assertThat(send(to(standby, "/metrics")).body())
        .contains("cuvee_leader 0")
        .doesNotContain(TABLE, "cuvee_queue");
    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(
            () ->
                assertThat(send(to(standby, "/instances")).body())
                    .contains(
                        "Controller_127.0.0.1_" + leader.port(),
                        "Controller_127.0.0.1_" + standby.port()));

    String rows =
        LongStream.range(0, 200_000).mapToObj(n -> n * n + "\n").collect(Collectors.joining());
    HttpResponse<String> loaded =
        send(
            to(standby, "/ingestFromFile?tableNameWithType=clicks_OFFLINE&batchConfigMapStr=%7B%7D")
                .header("Content-Type", "multipart/form-data; boundary=cut")
                .POST(
                    BodyPublishers.ofString(
                        "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.csv\""
                            + ("\r\n\r\nn\n" + rows + "\r\n--cut--\r\n"))));
    assertThat(loaded.statusCode()).as(loaded.body()).isEqualTo(200);
    var segment = leader.catalog().table(TABLE).liveSegments().first();
    assertThat(segment.getRows()).isEqualTo(200_000);

    byte[] file = Files.readAllBytes(folder.resolve("store/clicks").resolve(segment.getFile()));
    HttpResponse<byte[]> tail =
        HTTP.send(
            to(standby, "/segments/clicks/" + segment.getName())
                .header("Range", "bytes=10-")
                .build(),
            BodyHandlers.ofByteArray());
    assertThat(tail.statusCode()).isEqualTo(206);
    assertThat(tail.body()).isEqualTo(Arrays.copyOfRange(file, 10, file.length));

    HttpResponse<String> refusal = send(to(standby, "/tables/no%20such"));
    assertThat(refusal.statusCode()).isEqualTo(404);
    assertThat(refusal.body()).isEqualTo(send(to(leader, "/tables/no%20such")).body());
    assertThat(refusal.headers().allValues("Content-Type")).containsExactly("application/json");
    assertThat(refusal.headers().allValues("Date")).hasSize(1);
    assertThat(send(to(standby, "/tables").header("Cuvee-Forwarded", "true")).statusCode())
        .isEqualTo(503);
    // With that header nothing is passed on, so the standby gives these answers itself.
    for (String own : List.of("/openapi.json", "/api")) {
      assertThat(send(to(standby, own).header("Cuvee-Forwarded", "true")).statusCode())
          .isEqualTo(200);
    }
    assertThat(send(to(standby, "/help")).headers().firstValue("Location")).hasValue("/api");

    leader.close();

    assertThat(send(to(standby, "/tables")).body()).contains(TABLE);
    assertThat(standby.leads()).isTrue();
  }

  @Test
  void aConfigsHistoryNamesTheCallerAndNotTheStandby() throws Exception {
    Controller leader = start("store");
    Controller standby = start("store");
    String configs = "/druid/coordinator/v1/config/compaction";
    String body = "{\"dataSource\": \"t\"}";
    InetAddress caller = InetAddress.getByName("127.0.0.2");
    assumeTrue(OS.LINUX.isCurrentOs(), "Elsewhere, loopback has only one address");

    try (Socket socket = new Socket("127.0.0.1", standby.port(), caller, 0)) {
      String request =
          "POST %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s";
      socket
          .getOutputStream()
          .write(request.formatted(configs, body.length(), body).getBytes(UTF_8));
      assertThat(socket.getInputStream()).asString(UTF_8).startsWith("HTTP/1.1 200");
    }

    assertThat(send(to(leader, configs + "/t/history")).body()).contains("\"ip\":\"127.0.0.2\"");
  }

  @Test
  void oneWithAnotherDeepStoreIsRefusedEvenWhenAlone() throws Exception {
    Controller leader = start("store");
    assertThatThrownBy(() -> start("elsewhere"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("not the deep store of cluster");

    leader.close();
    assertThatThrownBy(() -> start("elsewhere")).isInstanceOf(InvalidInputException.class);

    Files.move(folder.resolve("store"), folder.resolve("moved"));
    assertThat(start("moved").leads()).isTrue();
  }

  private Controller start(String store) throws IOException {
    ControllerConfig config =
        ControllerConfig.from(
            Map.of(
                "controller.zk.str",
                zooKeeper.getConnectString(),
                "controller.helix.cluster.name",
                cluster,
                "controller.port",
                "0",
                "controller.data.dir",
                folder.resolve(store).toString()));
    Controller controller =
        Controller.start(
            config,
            new TaskTypes(List.of()),
            Ticker.systemTicker(),
            new PrometheusMeterRegistry(PrometheusConfig.DEFAULT),
            () -> true);
    started.register(controller::close);
    await().atMost(Duration.ofSeconds(30)).until(controller::isReady);
    return controller;
  }

  private static HttpRequest.Builder to(Controller controller, String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + controller.port() + path));
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return HTTP.send(request.build(), BodyHandlers.ofString());
  }
}
