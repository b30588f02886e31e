package dev.cuvee.cli.segment;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.TableSize;
import dev.cuvee.cli.output.TextTable;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Segments and their histories, for people. */
final class SegmentText {
  private SegmentText() {}

  static void printSnapshot(JsonNode snapshot, PrintWriter out) {
    printSegments(snapshot.path("segments"), out);
    out.printf(
        "%nTotal           %s%nSaved by tasks  rows: %s, bytes: %s%n",
        TableSize.of(snapshot), snapshot.path("savedRows"), snapshot.path("savedBytes"));
  }

  static void printSegments(Iterable<JsonNode> segments, PrintWriter out) {
    TextTable lines = new TextTable("segment", "first", "last", "rows", "bytes", "level");
    for (JsonNode segment : segments) {
      lines.add(
          segment.path("name"),
          time(segment.path("startTimeMs")),
          time(segment.path("endTimeMs")),
          segment.path("rows"),
          segment.path("bytes"),
          segment.path("level"));
    }
    lines.printTo(out);
  }

  static void printHistory(JsonNode page, PrintWriter out) {
    Map<String, String> subtasksById = new HashMap<>();
    page.path("steps").forEach(step -> subtasksById.put(step.path("id").asText(), stepName(step)));
    TextTable title = new TextTable("segment", "from");
    title.add(
        page.path("segment"),
        page.path("stepCount").asInt() > 0
            ? "steps: %s, inputs: %s".formatted(page.path("stepCount"), page.path("inputCount"))
            : origin(page, subtasksById));
    title.printTo(out);
    for (JsonNode step : page.path("steps")) {
      printStep(step, subtasksById, out);
    }
    if (page.hasNonNull("nextOffset")) {
      out.printf("%nFor more, add --offset %s%n", page.path("nextOffset"));
    }
  }

  private static void printStep(JsonNode step, Map<String, String> subtasksById, PrintWriter out) {
    out.printf(
        "%n%s  %s%n", time(step.path("timeMs")), step.path("task").asText("An outside writer"));
    out.printf(
        "%s: segments %s -> %s%s%n",
        stepName(step), step.path("inputCount"), step.path("outputCount"), receipt(step));
    TextTable inputs = new TextTable("  input", "from");
    for (JsonNode input : step.path("inputs")) {
      inputs.add("  " + input.path("name").asText(), origin(input, subtasksById));
    }
    inputs.printTo(out);
  }

  private static String stepName(JsonNode step) {
    String subtask = step.path("subtask").asText("");
    return subtask.isEmpty()
        ? "lineage entry " + step.path("id").asText()
        : "subtask " + subtask.substring(subtask.lastIndexOf('_') + 1);
  }

  private static String receipt(JsonNode step) {
    JsonNode receipt = step.path("receipt");
    return receipt.isObject()
        ? ", rows %s -> %s (%s; folded: %s, dropped: %s; figures checked: %s)"
            .formatted(
                receipt.path("inputRows"),
                receipt.path("outputRows"),
                receipt.path("mergeType").asText("unchanged").toLowerCase(Locale.ROOT),
                receipt.path("foldedRows"),
                receipt.path("droppedRows"),
                receipt.path("lines").size())
        : "";
  }

  private static String origin(JsonNode segment, Map<String, String> subtasksById) {
    return segment.hasNonNull("madeBy")
        ? subtasksById.getOrDefault(segment.path("madeBy").asText(), "a step on another page")
        : segment.at("/source/uri").asText("unknown");
  }

  private static String time(JsonNode millis) {
    return millis.isNumber() ? Instant.ofEpochMilli(millis.asLong()).toString() : "";
  }
}
