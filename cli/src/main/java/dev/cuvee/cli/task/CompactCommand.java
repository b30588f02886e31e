package dev.cuvee.cli.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee compact}. */
@Command(
    name = "compact",
    description = "Rewrite an interval of a table, as a Druid compaction spec or the flags say.",
    footer = {
      "%nExamples:",
      "  cuvee compact spec.json --wait",
      "  cuvee compact sales --segment-granularity month --range country --wait",
      "  cuvee compact sales --interval 2024-01-01/P1Y --query-granularity hour --rollup"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class CompactCommand extends ClientCommand {
  private static final String TASKS = "/druid/indexer/v1/task";

  @Parameters(
      paramLabel = "TABLE|FILE",
      description = "A table or, if it has a dot or a slash, the file of a spec.")
  String subject;

  @Mixin CompactOptions options;

  @Option(names = "--dry-run", description = "Only print the spec. It needs no cluster.")
  boolean dryRun;

  @Option(names = "--preview", description = "Only show what the task would write and lose.")
  boolean previews;

  @Option(names = "--wait", description = "Wait for the task, and fail unless it succeeds.")
  boolean waits;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException, InterruptedException {
    byte[] spec = spec();
    if (dryRun) {
      JsonNode json = Json.tree(new String(spec, UTF_8));
      out.println(json.toPrettyString());
      return json;
    }
    if (previews) {
      String table = Json.tree(new String(spec, UTF_8)).path("dataSource").asText();
      return PreviewView.show(PreviewView.fetch(rest(), table, "CompactionTask", spec), out);
    }
    ObjectNode result =
        rest().send("POST", TASKS, "application/json", body -> body.write(spec)).deepCopy();
    String id = result.path("task").asText();
    String path = TASKS + "/" + ControllerClient.encode(id);
    out.println("Began " + id);
    JsonNode status = rest().get(path + "/status").path("status");
    if (waits && status.path("statusCode").asText().equals("RUNNING")) {
      Optional<String> failure =
          new TaskWatch(rest(), Compactions.taskName(id), output, "Compacting").awaitEnd();
      status = rest().get(path + "/status").path("status");
      if (status.path("statusCode").asText().equals("RUNNING")) {
        throw new IllegalStateException(failure.orElse("task " + id + " has not ended"));
      }
    }
    if (status.path("statusCode").asText().equals("FAILED")) {
      throw new IllegalStateException(
          "task %s failed: %s".formatted(id, status.path("errorMsg").asText()));
    }
    result.set("status", status);
    if (waits) {
      JsonNode report = rest().get(path + "/reports").at("/ingestionStatsAndErrors/payload");
      result.set("report", report);
      print(report, out);
    }
    return result;
  }

  private byte[] spec() throws IOException {
    if (!subject.matches(".*[./\\\\].*")) {
      return options.spec(subject).toString().getBytes(UTF_8);
    }
    if (options.isUsed()) {
      throw new InvalidInputException(
          "%s is a whole spec; give a table's name to use flags instead".formatted(subject));
    }
    return Files.readAllBytes(Path.of(subject));
  }

  private static void print(JsonNode report, PrintWriter out) {
    out.printf(
        "Read   segments: %s, rows: %s%nWrote  segments: %s, rows: %s%n",
        report.path("segmentsRead"),
        report.path("rowsRead"),
        report.path("segmentsPublished"),
        report.path("rowsPublished"));
    report.path("warnings").forEach(warning -> out.println(warning.asText()));
  }
}
