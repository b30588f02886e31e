package dev.cuvee.cli.segment;

import static dev.cuvee.cli.client.ControllerClient.encode;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerOption;
import dev.cuvee.cli.output.Output;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee segments}. */
@Command(
    name = "segments",
    description = "List a table's live segments, or show what they were made from.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  cuvee segments sales",
      "  cuvee segments sales --history --limit 10"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class SegmentsCommand implements Callable<Integer> {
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

  @Mixin ControllerOption controller;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    ControllerClient rest = controller.client();
    if (history && segment != null) {
      output.json(printHistory(rest, segment));
      return 0;
    }
    JsonNode snapshot = rest.get("/tables/" + encode(table) + "/snapshot");
    if (history) {
      output.json(printHistories(rest, snapshot.path("segments")));
    } else if (segment != null) {
      JsonNode found = find(snapshot, segment);
      SegmentText.printSegments(JsonNodeFactory.instance.arrayNode().add(found), output.text());
      output.json(found);
    } else {
      SegmentText.printSnapshot(snapshot, output.text());
      output.json(snapshot);
    }
    return 0;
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

  private JsonNode printHistories(ControllerClient rest, JsonNode segments) throws IOException {
    if (segments.size() > MAX_HISTORIES) {
      throw new InvalidInputException(
          "table %s has %d segments; name one, as --history shows at most %d"
              .formatted(table, segments.size(), MAX_HISTORIES));
    }
    ArrayNode histories = JsonNodeFactory.instance.arrayNode();
    for (JsonNode each : segments) {
      histories.add(printHistory(rest, each.path("name").asText()));
      output.text().println();
    }
    return histories;
  }

  private JsonNode printHistory(ControllerClient rest, String name) throws IOException {
    JsonNode page =
        rest.get(
            "/segments/%s/%s/history?offset=%s&limit=%s"
                .formatted(encode(table), encode(name), offset, limit));
    SegmentText.printHistory(page, output.text());
    return page;
  }
}
