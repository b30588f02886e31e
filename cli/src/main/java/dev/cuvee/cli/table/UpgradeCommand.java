package dev.cuvee.cli.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.task.TaskWatch;
import java.io.IOException;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee table upgrade}. */
@Command(
    name = "upgrade",
    description = "Rewrite older segments in the newest format and columns.",
    footer = {"%nExample:", "  cuvee table upgrade sales --wait"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class UpgradeCommand extends ClientCommand {
  @Parameters(paramLabel = "TABLE", description = "The table.")
  String table;

  @Option(
      names = "--wait",
      description = "Wait for the task, and fail if an older segment is left.")
  boolean waits;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException, InterruptedException {
    long older = olderSegments();
    ObjectNode result = JsonNodeFactory.instance.objectNode().put("olderSegments", older);
    if (older == 0) {
      out.printf("All segments of %s have the newest format%n", table);
      return result.put("task", "");
    }
    ObjectNode order =
        JsonNodeFactory.instance
            .objectNode()
            .put("taskType", "RefreshSegmentTask")
            .put("tableName", table);
    order.putObject("taskConfigs").put("upgradeOnly", true);
    String task = TaskWatch.execute(rest(), order).orElseThrow(() -> held(older));
    out.printf("Began %s. Older segments: %d%n", task, older);
    out.flush();
    if (waits) {
      result.set(
          "totals",
          new TaskWatch(rest(), task, output, "Upgrading").awaitCompletion().get("totals"));
      TaskWatch.printRewrites(result.path("totals"), out);
      long left = olderSegments();
      if (left > 0) {
        throw held(left);
      }
    }
    return result.put("task", task);
  }

  private long olderSegments() throws IOException {
    return rest()
        .get("/tables/" + ControllerClient.encode(table) + "/snapshot")
        .path("segments")
        .valueStream()
        .filter(segment -> segment.path("needsUpgrade").asBoolean())
        .count();
  }

  private IllegalStateException held(long segments) {
    return new IllegalStateException(
        "%d older segments are left. If an undo holds them, run: cuvee resume %s. Then upgrade again"
            .formatted(segments, table));
  }
}
