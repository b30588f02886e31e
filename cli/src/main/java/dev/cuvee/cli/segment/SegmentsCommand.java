package dev.cuvee.cli.segment;

import static dev.cuvee.cli.client.ControllerClient.encode;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee segments}. */
@Command(
    name = "segments",
    description = "List a table's live segments, or show what they were made from.",
    footer = {
      "%nExamples:",
      "  cuvee segments sales",
      "  cuvee segments sales --history --limit 10"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class SegmentsCommand extends ClientCommand {
  /** Each history is a call of its own. */
  private static final int MAX_HISTORIES = 1_000;

  @Parameters(index = "0", paramLabel = "TABLE", description = "The table.")
  String table;

  @Parameters(index = "1", arity = "0..1", paramLabel = "SEGMENT", description = "Only this one.")
  @Nullable String segment;

  @Option(names = "--history", description = "Show each step back to the source files.")
  boolean history;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Inputs to show of each history, up to 10000. Default: 1000.")
  long limit = 1_000;

  @Option(names = "--offset", paramLabel = "N", description = "Inputs to skip. Default: 0.")
  long offset;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException {
    if (history && segment != null) {
      return printHistory(segment, out);
    }
    JsonNode snapshot = rest().get("/tables/" + encode(table) + "/snapshot");
    if (history) {
      return printHistories(snapshot.path("segments"), out);
    }
    if (segment == null) {
      SegmentText.printSnapshot(snapshot, out);
      return snapshot;
    }
    JsonNode found = find(snapshot, segment);
    SegmentText.printSegments(List.of(found), out);
    return found;
  }

  private JsonNode find(JsonNode snapshot, String name) {
    return snapshot
        .path("segments")
        .valueStream()
        .filter(each -> each.path("name").asText().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "table %s has no live segment %s".formatted(table, name)));
  }

  private JsonNode printHistories(JsonNode segments, PrintWriter out) throws IOException {
    if (segments.size() > MAX_HISTORIES) {
      throw new InvalidInputException(
          "table %s has %d segments; name one, as --history shows at most %d"
              .formatted(table, segments.size(), MAX_HISTORIES));
    }
    ArrayNode histories = JsonNodeFactory.instance.arrayNode();
    for (JsonNode each : segments) {
      histories.add(printHistory(each.path("name").asText(), out));
      out.println();
    }
    return histories;
  }

  private JsonNode printHistory(String name, PrintWriter out) throws IOException {
    JsonNode page =
        rest()
            .get(
                "/segments/%s/%s/history?offset=%s&limit=%s"
                    .formatted(encode(table), encode(name), offset, limit));
    SegmentText.printHistory(page, out);
    return page;
  }
}
