package dev.cuvee.cli.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.AttachedTables;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerException;
import dev.cuvee.cli.client.ControllerOption;
import dev.cuvee.cli.client.TableSize;
import dev.cuvee.cli.output.Output;
import dev.cuvee.cli.output.TextTable;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee table}, with those of its commands that are little more than a REST call. */
@Command(
    name = "table",
    description = "Create, list, show, check, upgrade or delete tables.",
    footer = {"%nExamples:", "  cuvee table create sales --from sales.csv", "  cuvee table list"},
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {CreateCommand.class, HealthCommand.class, UpgradeCommand.class})
public final class TableCommand {
  @Command(
      name = "list",
      description = "List the tables and their sizes.",
      footer = {"%nExample:", "  cuvee table list --json"})
  void list(@Mixin ControllerOption controller, @Mixin Output output) throws IOException {
    ControllerClient rest = controller.client();
    TextTable table = new TextTable("table", "segments", "rows", "bytes");
    ArrayNode json = JsonNodeFactory.instance.arrayNode();
    List<String> problems = new ArrayList<>();
    for (JsonNode summary : rest.get("/overview/tables")) {
      String name = summary.path("name").asText();
      ObjectNode entry = json.addObject().put("table", name);
      try {
        TableSize size = TableSize.of(rest, name);
        table.add(name, size.segments(), size.rows(), size.bytes());
        size.putIn(entry);
      } catch (ControllerException e) {
        // Another catalog's trouble must not hide the other tables.
        if (!summary.path("attached").asBoolean()) {
          throw e;
        }
        table.add(name, "?", "?", "?");
        problems.add(name + ": " + e.getMessage());
      }
      for (JsonNode problem : summary.path("configProblems")) {
        entry.withArrayProperty("configProblems").add(problem);
        problems.add(problem.asText());
      }
    }
    table.printTo(output.text());
    JsonNode warning = rest.get("/overview").path("warning");
    if (warning.isTextual()) {
      output.text().printf("%n%s%n", warning.asText());
    }
    problems.forEach(problem -> output.text().printf("%n%s%n", problem));
    output.json(json);
  }

  @Command(
      name = "show",
      description = "Show a table's columns, settings and size, and how to read it.",
      footer = {"%nExample:", "  cuvee table show sales"})
  void show(
      @Parameters(paramLabel = "TABLE", description = "The table.") String name,
      @Mixin ControllerOption controller,
      @Mixin Output output)
      throws IOException {
    ControllerClient rest = controller.client();
    ObjectNode configs = rest.get("/tableConfigs/" + ControllerClient.encode(name)).deepCopy();
    TableSize size = TableSize.of(rest, name);
    TableText.print(configs, output.text());
    output.text().printf("%n%s%n", size);
    size.putIn(configs.putObject("size"));
    if (!AttachedTables.isOne(configs.path("offline"))) {
      ReaderLines.print(rest, name, output.text());
    }
    output.json(configs);
  }

  @Command(
      name = "delete",
      description = "Delete a table and its schema, or detach an Iceberg table.",
      footer = {"%nExample:", "  cuvee table delete sales --yes"})
  void delete(
      @Parameters(paramLabel = "TABLE", description = "The table.") String name,
      @Option(names = "--yes", description = "Delete it even though it has rows.") boolean yes,
      @Mixin ControllerOption controller,
      @Mixin Output output)
      throws IOException {
    ControllerClient rest = controller.client();
    boolean isAttached = AttachedTables.has(rest, name);
    long rows = isAttached ? 0 : TableSize.of(rest, name).rows();
    if (rows > 0 && !yes) {
      throw new InvalidInputException(
          "table %s has %d rows; add --yes to delete it".formatted(name, rows));
    }
    output.json(rest.delete("/tableConfigs/" + ControllerClient.encode(name)));
    output
        .text()
        .println(
            isAttached
                ? "Detached table %s; its files are untouched".formatted(name)
                : "Deleted table " + name);
  }
}
