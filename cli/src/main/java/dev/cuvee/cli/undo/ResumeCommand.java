package dev.cuvee.cli.undo;

import static dev.cuvee.cli.client.ControllerClient.encode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerOption;
import dev.cuvee.cli.output.Output;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee resume}. */
@Command(
    name = "resume",
    description = "Let the times of a table's undone tasks be merged again.",
    sortOptions = false,
    footer = {"%nExample:", "  cuvee resume sales"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class ResumeCommand implements Callable<Integer> {
  @Parameters(paramLabel = "TABLE", description = "The table.")
  String table;

  @Option(names = "--task", paramLabel = "TASK", description = "Only this undone task's times.")
  String task = "";

  @Mixin ControllerOption controller;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    ControllerClient rest = controller.client();
    JsonNode lifted = rest.delete("/tables/" + encode(table) + "/holds?task=" + encode(task));
    PrintWriter out = output.text();
    if (lifted.path("holds").isEmpty()) {
      out.println(task.isEmpty() ? "Nothing was held" : "That task held nothing in this table");
    }
    for (JsonNode hold : lifted.path("holds")) {
      out.println("Resumed the times of " + hold.path("task").asText());
    }
    output.json(lifted);
    return 0;
  }
}
