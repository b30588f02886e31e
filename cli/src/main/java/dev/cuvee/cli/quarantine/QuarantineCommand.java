package dev.cuvee.cli.quarantine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.output.TextTable;
import dev.cuvee.cli.task.TaskWatch;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee quarantine}. */
@Command(
    name = "quarantine",
    description = "List a table's unreadable segments and parked work, or retry or drop them.",
    footer = {
      "%nExamples:",
      "  cuvee quarantine sales",
      "  cuvee quarantine sales --retry --wait",
      "  cuvee quarantine sales --drop sales_19783_19783_0"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class QuarantineCommand extends ClientCommand {
  @Parameters(index = "0", paramLabel = "TABLE", description = "The table.")
  String table;

  @Parameters(
      index = "1..*",
      paramLabel = "SEGMENT",
      description = "What to retry or drop. Default: all that are quarantined.")
  List<String> segments = List.of();

  @Option(
      names = "--retry",
      description =
          "Release the segments whose files are good again. Without names, also resume parked work.")
  boolean retries;

  @Option(names = "--drop", description = "Delete the segments, and their rows, from the table.")
  boolean drops;

  @Option(names = "--wait", description = "Wait for the work that --retry resumes.")
  boolean waits;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException, InterruptedException {
    if (retries == drops && (retries || !segments.isEmpty())) {
      throw new InvalidInputException("give either --retry or --drop");
    }
    if (waits && !retries) {
      throw new InvalidInputException("--wait goes with --retry");
    }
    String path = "/tables/" + ControllerClient.encode(table) + "/quarantine";
    JsonNode answer;
    if (retries) {
      answer = post(path + "/retry");
      printRetried(answer, out);
      if (waits) {
        await(answer.path("tasks"), out);
      }
    } else if (drops) {
      answer = post(path + "/drop");
      printDropped(answer.path("dropped"), out);
    } else {
      answer = rest().get(path);
      printList(answer, out);
    }
    return answer;
  }

  @Override
  protected int exitCode(JsonNode answer) {
    return answer.path("problems").isEmpty() && answer.path("obstacles").isEmpty() ? 0 : 1;
  }

  private void await(JsonNode tasks, PrintWriter out) throws IOException, InterruptedException {
    for (JsonNode task : tasks) {
      new TaskWatch(rest(), task.asText(), output, "Running").awaitCompletion();
      out.println("Completed " + task.asText());
    }
  }

  private JsonNode post(String path) throws IOException {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    segments.forEach(body.putArray("segments")::add);
    return segments.isEmpty() ? rest().post(path) : rest().post(path, body);
  }

  private void printList(JsonNode answer, PrintWriter out) {
    JsonNode bad = answer.path("segments");
    JsonNode parked = answer.path("parked");
    TextTable.printObjects(bad, out, "segment", "rows", "reason", "location");
    TextTable.printObjects(parked, out, "subtask", "resumable", "reason");
    out.printf("Quarantined segments: %d, parked subtasks: %d%n", bad.size(), parked.size());
    if (!bad.isEmpty()) {
      out.println("Put good copies back and use --retry, or give up the rows with --drop.");
    }
    if (parked.valueStream().anyMatch(work -> work.path("resumable").asBoolean())) {
      out.println("--retry resumes the parked work.");
    }
  }

  private static void printRetried(JsonNode answer, PrintWriter out) {
    JsonNode problems = answer.path("problems");
    TextTable.printObjects(problems, out, "segment", "reason", "location");
    out.printf(
        "Released segments: %d, still quarantined: %d%n",
        answer.path("released").size(), problems.size());
    answer.path("tasks").forEach(task -> out.println("Began " + task.asText()));
    answer.path("obstacles").forEach(obstacle -> out.println(obstacle.asText()));
  }

  private static void printDropped(JsonNode dropped, PrintWriter out) {
    TextTable.printObjects(dropped, out, "segment", "rows", "start", "end", "source");
    out.println("Dropped segments: " + dropped.size());
    if (!dropped.isEmpty()) {
      out.println("'cuvee ingest' loads their source files again.");
    }
  }
}
