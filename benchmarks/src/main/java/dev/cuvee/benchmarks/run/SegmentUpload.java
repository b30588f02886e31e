package dev.cuvee.benchmarks.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** Pushes segment files to a table, in one request. */
public final class SegmentUpload {
  private SegmentUpload() {}

  public static void send(ControllerClient rest, String table, List<Path> files)
      throws IOException {
    post(rest, "/v2/segments?tableName=" + table, files);
  }

  static void post(ControllerClient rest, String path, List<Path> files) throws IOException {
    String boundary = UUID.randomUUID().toString();
    rest.send(
        "POST",
        path,
        "multipart/form-data; boundary=" + boundary,
        body -> writeForm(files, boundary, body));
  }

  private static void writeForm(List<Path> files, String boundary, OutputStream body)
      throws IOException {
    for (Path file : files) {
      String head =
          "--%s\r\nContent-Disposition: form-data; name=\"file\"; filename=\"%s\"\r\n\r\n";
      body.write(head.formatted(boundary, file.getFileName()).getBytes(UTF_8));
      Files.copy(file, body);
      body.write("\r\n".getBytes(UTF_8));
    }
    body.write(("--" + boundary + "--\r\n").getBytes(UTF_8));
  }
}
