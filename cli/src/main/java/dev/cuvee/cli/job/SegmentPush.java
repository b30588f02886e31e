package dev.cuvee.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * The second half of a job: all of its segments in one request, so that the table gets all or none.
 * Sending it twice is harmless, since the controller knows the files that it has.
 */
final class SegmentPush {
  private static final long DEFAULT_RETRY_MS = 1000;

  private final JobSpec spec;
  private final List<JobSegment> segments;
  private final PrintWriter out;

  SegmentPush(JobSpec spec, List<JobSegment> segments, PrintWriter out) {
    this.spec = spec;
    this.segments = segments;
    this.out = out;
  }

  void to(ControllerClient controller) throws IOException, InterruptedException {
    String path =
        "/v2/segments/batch?tableName=%s&count=%d"
            .formatted(ControllerClient.encode(spec.tableName()), segments.size());
    for (int attempt = 1; ; attempt++) {
      try {
        report(controller.send("POST", path, "application/zip", this::writeArchive));
        return;
      } catch (ControllerException e) {
        if (e.isRefusal() || attempt >= spec.push().pushAttempts()) {
          throw e;
        }
        out.println("Pushing again, because " + e.getMessage());
        Thread.sleep(
            Objects.requireNonNullElse(spec.push().pushRetryIntervalMillis(), DEFAULT_RETRY_MS));
      }
    }
  }

  private void writeArchive(OutputStream body) throws IOException {
    ZipOutputStream archive = new ZipOutputStream(body);
    archive.setLevel(Deflater.NO_COMPRESSION);
    for (int i = 0; i < segments.size(); i++) {
      // Each in a folder of its own, because two may propose the same name.
      archive.putNextEntry(new ZipEntry(i + "/" + segments.get(i).name() + JobSegment.EXTENSION));
      Files.copy(segments.get(i).path(), archive);
    }
    archive.finish();
  }

  private void report(JsonNode answer) {
    for (int i = 0; i < segments.size(); i++) {
      JsonNode segment = answer.path("segments").path(i);
      out.printf(
          "%-9s %s  (%s)%n",
          segment.path("outcome").asText(),
          segment.path("name").asText(),
          segments.get(i).source());
      segment.path("notes").forEach(note -> out.println("          " + note.asText()));
    }
    out.println(answer.path("status").asText());
  }
}
