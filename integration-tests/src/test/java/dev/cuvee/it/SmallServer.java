package dev.cuvee.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.primitives.Bytes;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** {@code cuvee start} with a heap of 256 MB. The process ends if that runs out. */
final class SmallServer implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Launcher cuvee;
  private final CuveeProcess server;
  private final String url;
  private final ControllerClient rest;

  /** A dying process drops its connections before it is seen to have ended. */
  private volatile boolean failedToAnswer;

  /** The minion may load from {@code inputs}. */
  SmallServer(Path folder, Path inputs) throws IOException {
    cuvee = new Launcher(folder);
    server =
        run(
            "start",
            "--port",
            0,
            "--data-dir",
            folder.resolve("data"),
            "--set",
            "minion.ingestion.allowedDirs=" + inputs);
    url = server.address();
    rest = new ControllerClient(url);
  }

  record Answer(int status, String body) {
    void isAccepted() {
      assertThat(status).as(body).isEqualTo(200);
    }

    void isRefused(String cause) {
      assertThat(status).as(body).isIn(400, 413);
      assertThat(body).contains(cause);
    }
  }

  /** Runs a command with the same small heap. */
  CuveeProcess run(Object... arguments) throws IOException {
    String options = "-Xmx256m -Djava.io.tmpdir=" + cuvee.temporaryFiles();
    return cuvee.runWith(Map.of("CUVEE_JAVA_OPTS", options), arguments);
  }

  String url() {
    return url;
  }

  boolean isAlive() {
    return !failedToAnswer && server.process().isAlive();
  }

  void addTable(String schema, String table) throws Exception {
    post("/schemas", "application/json", schema.getBytes(UTF_8)).isAccepted();
    post("/tables", "application/json", table.getBytes(UTF_8)).isAccepted();
  }

  Answer upload(String table, Path file) throws Exception {
    return upload(table, Files.readAllBytes(file));
  }

  Answer upload(String table, byte[] content) throws Exception {
    return post("/ingestFromFile?tableNameWithType=" + table + "_OFFLINE", "text/plain", content);
  }

  Answer push(String table, Path segment) throws Exception {
    String head =
        "--part\r\nContent-Disposition: form-data; name=\"f\"; filename=\"%s\"\r\n\r\n"
            .formatted(segment.getFileName());
    return post(
        "/v2/segments?tableName=" + table,
        "multipart/form-data; boundary=part",
        Bytes.concat(
            head.getBytes(UTF_8), Files.readAllBytes(segment), "\r\n--part--\r\n".getBytes(UTF_8)));
  }

  Answer post(String path, String type, byte[] body) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Content-Type", type)
            .timeout(PATIENCE)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    try {
      HttpResponse<String> answer = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
      return new Answer(answer.statusCode(), answer.body());
    } catch (IOException e) {
      throw noAnswer(e);
    }
  }

  /** Schedules a task of this type, and returns its report once it has ended in {@code state}. */
  String runTask(String type, String table, String state) throws IOException {
    String task =
        rest.post("/tasks/schedule?taskType=" + type + "&tableName=" + table)
            .required(type)
            .asText();
    try {
      String ended =
          await()
              .atMost(PATIENCE)
              .until(
                  () -> rest.get("/tasks/task/" + task + "/state").asText(),
                  now -> now.equals("COMPLETED") || now.equals("FAILED"));
      String report = rest.get("/tasks/task/" + task + "/debug?verbosity=1").toString();
      assertThat(ended).as(report).isEqualTo(state);
      return report;
    } catch (IOException | RuntimeException e) {
      throw noAnswer(e);
    }
  }

  String rows(String sql) throws IOException {
    return new Tutorial(cuvee, url).rows(sql);
  }

  private AssertionError noAnswer(Exception cause) throws IOException {
    failedToAnswer = true;
    return new AssertionError(
        "No answer. The server printed: "
            + server.out()
            + server.err().lines().filter(line -> line.contains("Memory")).toList(),
        cause);
  }

  @Override
  public void close() {
    cuvee.close();
  }
}
