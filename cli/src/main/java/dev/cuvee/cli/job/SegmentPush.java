package dev.cuvee.cli.job;

import static dev.cuvee.cli.client.ControllerClient.encode;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerException;
import dev.cuvee.format.time.Interval;
import dev.cuvee.ingest.job.FileNotes;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The second half of a job: all of its segments in one request, so that the table gets all or none.
 * Sending it twice is harmless, since the controller knows the files that it has.
 */
record SegmentPush(String table, List<JobSegment> segments, PrintWriter out) {
  private static final long DEFAULT_RETRY_MS = 1000;

  /** Returns the controller's answer. With a range, the segments replace all of its rows. */
  JsonNode once(ControllerClient controller, @Nullable Interval range) throws IOException {
    String path =
        "/v2/segments/batch?tableName="
            + encode(table)
            + "&count="
            + segments.size()
            + (range == null ? "" : "&replace=" + encode(range.toString()));
    JsonNode answer = controller.send("POST", path, "application/zip", this::writeArchive);
    report(answer);
    return answer;
  }

  void withRetries(ControllerClient controller, JobSpec.PushSpec retries)
      throws IOException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        once(controller, null);
        return;
      } catch (ControllerException e) {
        if (e.isRefusal() || attempt >= retries.pushAttempts()) {
          throw e;
        }
        out.println("Pushing again, because " + e.getMessage());
        Thread.sleep(
            Objects.requireNonNullElse(retries.pushRetryIntervalMillis(), DEFAULT_RETRY_MS));
      }
    }
  }

  private void writeArchive(OutputStream body) throws IOException {
    ZipOutputStream archive = new ZipOutputStream(body);
    for (int i = 0; i < segments.size(); i++) {
      // Each in a folder of its own, because two may propose the same name.
      ZipEntry entry = new ZipEntry(i + "/" + segments.get(i).name() + JobSegment.EXTENSION);
      Path file = segments.get(i).path();
      // A deflated entry goes through zlib at both ends, even at level 0.
      entry.setMethod(ZipEntry.STORED);
      entry.setSize(Files.size(file));
      entry.setCrc(MoreFiles.asByteSource(file).hash(Hashing.crc32()).padToLong());
      archive.putNextEntry(entry);
      Files.copy(file, archive);
    }
    archive.finish();
  }

  private void report(JsonNode answer) {
    FileNotes notes = new FileNotes();
    for (int i = 0; i < segments.size(); i++) {
      for (JsonNode note : answer.path("segments").path(i).path("notes")) {
        notes.add(segments.get(i).input().toString(), note.asText());
      }
    }
    notes.lines().forEach(out::println);
    out.println(answer.path("status").asText());
  }
}
