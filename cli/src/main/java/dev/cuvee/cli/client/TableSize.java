package dev.cuvee.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;

/** What a table's live segments add up to. */
public record TableSize(long segments, long rows, long bytes) {
  public static TableSize of(ControllerClient controller, String table) throws IOException {
    return of(controller.get("/tables/" + ControllerClient.encode(table) + "/snapshot"));
  }

  public static TableSize of(JsonNode snapshot) {
    JsonNode segments = snapshot.path("segments");
    return new TableSize(segments.size(), sum(segments, "rows"), sum(segments, "bytes"));
  }

  private static long sum(JsonNode segments, String key) {
    return segments.valueStream().mapToLong(segment -> segment.path(key).asLong()).sum();
  }

  public ObjectNode putIn(ObjectNode json) {
    return json.put("segments", segments).put("rows", rows).put("bytes", bytes);
  }

  @Override
  public String toString() {
    return "segments: %d, rows: %d, bytes: %d".formatted(segments, rows, bytes);
  }
}
