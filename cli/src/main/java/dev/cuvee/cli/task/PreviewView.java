package dev.cuvee.cli.task;

import static dev.cuvee.cli.client.ControllerClient.encode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.output.QuestionsText;
import dev.cuvee.cli.output.TextTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Asks for a preview, and prints it. */
final class PreviewView {
  private static final int MAX_LINES = 20;

  private PreviewView() {}

  /** An empty type leaves the choice to the controller. */
  static JsonNode fetch(ControllerClient rest, String table, String type, byte[] body)
      throws IOException {
    String path = "/tasks/preview?tableName=%s&taskType=%s".formatted(encode(table), encode(type));
    return rest.send("POST", path, "application/json", out -> out.write(body));
  }

  /** Prints the preview, and returns it. */
  static JsonNode show(JsonNode preview, PrintWriter out) {
    if (preview.path("subtasks").asInt() == 0) {
      out.println("Nothing is due");
    } else {
      printTotals(preview, out);
      printLosses(preview, out);
      QuestionsText.print(preview.path("questions"), out);
    }
    printList(
        preview.path("buckets"),
        preview.path("bucketCount").asInt(),
        List.of("segments in", "rows in", "bytes in", "segments out", "rows out", "bytes out"),
        bucket -> Stream.concat(figures(bucket, "input"), figures(bucket, "estimatedOutput")),
        out);
    printList(
        preview.path("waiting"),
        preview.path("waitingCount").asInt(),
        List.of("buckets", "left alone"),
        waiting -> Stream.of(waiting.path("buckets"), waiting.path("explanation")),
        out);
    printNotes(preview, out);
    return preview;
  }

  static void printNotes(JsonNode preview, PrintWriter out) {
    if (!preview.path("notes").isEmpty()) {
      out.println();
      preview.path("notes").forEach(note -> out.println(note.asText()));
    }
  }

  private static void printTotals(JsonNode preview, PrintWriter out) {
    TextTable lines = new TextTable("", "segments", "rows", "bytes");
    lines.addAll(line("Table", figures(preview, "table")));
    lines.addAll(line("Input", figures(preview, "input")));
    if (preview.hasNonNull("estimatedOutputRows")) {
      lines.addAll(line("Output", figures(preview, "estimatedOutput")));
    }
    lines.printTo(out);
  }

  private static void printLosses(JsonNode preview, PrintWriter out) {
    if (preview.path("losses").isEmpty() && preview.hasNonNull("estimatedOutputRows")) {
      out.printf("%nNo detail is lost.%n");
    }
    for (JsonNode loss : preview.path("losses")) {
      String level = loss.path("level").asText();
      out.printf("%nLost%s:%n", level.isEmpty() ? "" : " at level " + level);
      loss.path("description").forEach(sentence -> out.println("  " + sentence.asText()));
    }
  }

  private static void printList(
      JsonNode spans,
      int count,
      List<String> headings,
      Function<JsonNode, Stream<JsonNode>> cells,
      PrintWriter out) {
    if (count == 0) {
      return;
    }
    TextTable lines =
        new TextTable(Stream.concat(Stream.of("level", "from", "to"), headings.stream()).toList());
    for (JsonNode span : spans.valueStream().limit(MAX_LINES).toList()) {
      Stream<Object> place =
          Stream.of(span.path("level"), time(span, "startMs"), time(span, "endMs"));
      lines.addAll(Stream.concat(place, cells.apply(span)).toList());
    }
    out.println();
    lines.printTo(out);
    if (count > MAX_LINES) {
      out.printf("... and %d more; --json lists %d in all%n", count - MAX_LINES, spans.size());
    }
  }

  private static Instant time(JsonNode span, String key) {
    return Instant.ofEpochMilli(span.path(key).asLong());
  }

  private static List<Object> line(String title, Stream<JsonNode> figures) {
    return Stream.<Object>concat(Stream.of(title), figures).toList();
  }

  private static Stream<JsonNode> figures(JsonNode of, String prefix) {
    return Stream.of("Segments", "Rows", "Bytes").map(unit -> of.path(prefix + unit));
  }
}
