package dev.cuvee.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CuveeTest {
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  @TempDir Path folder;
  private HttpServer controller;
  private String port;
  private Path schema;
  private Path table;
  private volatile int status = 200;
  private volatile String answer = "{\"status\": \"added\"}";

  @BeforeEach
  void startFakeController() throws IOException {
    schema = Files.writeString(folder.resolve("schema.json"), "{\"schemaName\": \"t\"}");
    table = Files.writeString(folder.resolve("table.json"), "{\"tableName\": \"t_OFFLINE\"}");
    controller = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    controller.createContext(
        "/",
        call -> {
          String body = new String(call.getRequestBody().readAllBytes(), UTF_8);
          requests.add(call.getRequestMethod() + " " + call.getRequestURI() + " " + body);
          call.sendResponseHeaders(status, 0);
          call.getResponseBody().write(answer.getBytes(UTF_8));
          call.close();
        });
    controller.start();
    port = Integer.toString(controller.getAddress().getPort());
  }

  @AfterEach
  void stopFakeController() {
    controller.stop(0);
  }

  @Test
  void addTableSendsBothFilesInOneRequest() throws IOException {
    Files.writeString(schema, "{\"schemaName\": \"t\"}", UTF_16);
    assertThat(addTable("-exec")).isZero();
    assertThat(addTable("-exec", "-update")).isZero();
    String body =
        "{'tableName':'t','schema':{'schemaName':'t'},'offline':{'tableName':'t_OFFLINE'}}"
            .replace('\'', '"');
    assertThat(requests)
        .containsExactly("POST /tableConfigs " + body, "PUT /tableConfigs/t " + body);
    assertThat(out.toString()).contains("added");
  }

  @Test
  void addTableSendsNothingWithoutExec() {
    assertThat(addTable()).isZero();
    assertThat(requests).isEmpty();
    assertThat(err.toString()).contains("-exec");
  }

  @Test
  void aBrokenFileIsNamedWithItsLine() throws IOException {
    Files.writeString(schema, "{\n\"a\": 1,\n\"a\": 2}");
    assertThat(addTable("-exec")).isEqualTo(2);
    assertThat(err.toString()).contains("schema.json, line 3").hasLineCount(1);
    assertThat(requests).isEmpty();
  }

  @Test
  void aRefusalIsTheControllersMessageOnOneLine() {
    status = 409;
    answer = "{\"code\": 409, \"error\": \"It exists\\nalready\"}";
    assertThat(addTable("-exec")).isEqualTo(2);
    assertThat(err.toString()).isEqualToIgnoringNewLines("cuvee: It exists already");
  }

  @Test
  void anAnswerThatIsNotJsonIsAFailure() {
    answer = "<html>Welcome</html>";
    assertThat(addTable("-exec")).isEqualTo(1);
    assertThat(err.toString()).contains("is it a controller?");
  }

  @Test
  void anUnreachableControllerHasItsOwnExitCode() {
    controller.stop(0);
    assertThat(addTable("-exec")).isEqualTo(3);
    assertThat(err.toString()).contains("cannot reach the controller").hasLineCount(1);
  }

  @Test
  void aPortInUseIsOneLine() {
    assertThat(run("zookeeper", "--port", port, "--data-dir", folder.toString())).isEqualTo(2);
    assertThat(err.toString()).contains("cannot listen on 127.0.0.1:" + port).hasLineCount(1);
  }

  @Test
  void aMistypedCommandGetsASuggestion() {
    assertThat(run("controler")).isEqualTo(2);
    assertThat(err.toString()).contains("did you mean controller?").hasLineCount(1);
  }

  private int addTable(String... flags) {
    Stream<String> usual =
        Stream.of(
            "AddTable",
            "-schemaFile",
            schema.toString(),
            "-tableConfigFile",
            table.toString(),
            "-controllerPort",
            port);
    return run(Stream.concat(usual, Stream.of(flags)).toArray(String[]::new));
  }

  private int run(String... arguments) {
    return Cuvee.run(out, err, arguments);
  }
}
