package dev.cuvee.cli.table;

import static dev.cuvee.cli.client.ControllerClient.encode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.cli.output.TextTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee table health}. */
@Command(
    name = "health",
    description =
        "Show ill-sized segments and rollups that change answers, and the config that mends them.",
    footer = {"%nExample:", "  cuvee table health sales --apply && cuvee schedule sales --wait"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class HealthCommand extends ClientCommand {
  private static final int MAX_RANGES = 50;

  @Parameters(paramLabel = "TABLE", description = "The table.")
  String table;

  @Option(
      names = "--target-rows",
      paramLabel = "N",
      description = "Rows in a segment. Default: the table's highest level's, or 5000000.")
  @Nullable Long targetRows;

  @Option(names = "--apply", description = "Save the advised config.")
  boolean applies;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException {
    String path = "/tables/" + encode(table);
    JsonNode health =
        rest().get(path + "/health" + (targetRows == null ? "" : "?targetRows=" + targetRows));
    out.printf(
        "Segments: %s, too recent to judge: %s, target: %s rows%n%n",
        health.path("segments"), health.path("youngSegments"), health.path("targetRows"));
    printRanges(health.path("ranges"), out);
    out.println(health.path("advice").asText());
    if (health.hasNonNull("config")) {
      out.println(health.path("addedKeys").toPrettyString());
      if (applies) {
        rest().put(path, health.path("config"));
      }
      out.println(applies ? "Saved. Next: cuvee schedule " + table : "--apply adds them.");
    }
    return health;
  }

  private static void printRanges(JsonNode ranges, PrintWriter out) {
    if (ranges.isEmpty()) {
      return;
    }
    TextTable lines = new TextTable("interval", "problem", "segments", "rows", "bytes");
    for (JsonNode range : ranges.valueStream().limit(MAX_RANGES).toList()) {
      lines.add(
          range.path("interval").asText("all"),
          range.path("problem").asText().toLowerCase(Locale.ROOT).replace('_', ' '),
          range.path("segments"),
          range.path("rows"),
          range.path("bytes"));
    }
    lines.printTo(out);
    if (ranges.size() > MAX_RANGES) {
      out.printf("... and %d more, which --json lists%n", ranges.size() - MAX_RANGES);
    }
    out.println();
  }
}
