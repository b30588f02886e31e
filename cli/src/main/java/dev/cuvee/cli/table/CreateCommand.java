package dev.cuvee.cli.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.cli.input.InputPaths;
import dev.cuvee.cli.input.ReadOptions;
import dev.cuvee.cli.output.ProgressBar;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.ingest.guess.MergeChoices;
import dev.cuvee.ingest.guess.TableProposal;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code cuvee table create}. */
@Command(
    name = "create",
    description =
        "Create a table that suits some files. It keeps every row, unless --rollup is given.",
    footer = {
      "%nExamples:",
      "  cuvee table create sales --from sales.csv",
      "  cuvee table create sales --from sales.csv --rollup 1h",
      "  cuvee table create logs --from logs/ --rollup 5m@7d,1h@90d --keep 2y",
      "  cuvee table create logs --from logs/ --rollup 1h --percentiles ms",
      "  cuvee table create sales --from sales.csv --dry-run --json"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CreateCommand extends ClientCommand {
  @Parameters(paramLabel = "NAME", description = "The new table's name.")
  String name;

  @Option(
      names = "--from",
      required = true,
      paramLabel = "FILE",
      description = "The file to sample, or a folder of them. Nothing is loaded.")
  Path from;

  @Option(names = "--dry-run", description = "Only show the proposal. It needs no cluster.")
  boolean dryRun;

  @Mixin ColumnOptions columns;
  @Mixin MergeOptions merging;
  @Mixin ReadOptions reading;
  @Spec CommandSpec spec;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException {
    refuseContradictions();
    MergeChoices merges = merging.choices();
    TableProposal proposal;
    try (ProgressBar bar = output.progress("Reading")) {
      List<InputFile> files = InputPaths.withProgress(InputPaths.expand(List.of(from)), bar);
      proposal =
          new TableProposal(
              name, files, reading.format(), reading.settings(), columns.choices(merges.extras()));
    } catch (InvalidInputException e) {
      throw ReadOptions.inFlags(e);
    }
    ObjectNode configs = proposal.configs(merges);
    if (!dryRun) {
      create(configs);
    }
    TableText.print(configs, out);
    AgeingText.print(merges, configs, out);
    String timePattern = proposal.readerSettings().get("timePattern");
    if (timePattern != null) {
      out.println("Dates are read as " + timePattern);
    }
    if (",".equals(proposal.readerSettings().get("decimalSeparator"))) {
      out.println("Numbers are read with a decimal comma, so 1.500 is 1500");
    }
    if (!columns.omitted.isEmpty()) {
      out.println("Loads leave out: " + String.join(", ", columns.omitted));
    }
    out.println(
        dryRun
            ? "This is a dry run; nothing was created."
            : "Created table %1$s. Next: cuvee ingest %1$s FILE...".formatted(name));
    return configs;
  }

  /** Of {@code --type x=LONG --type x=DOUBLE}, picocli would keep the last without a word. */
  private void refuseContradictions() {
    for (OptionSpec option : spec.options()) {
      Map<String, String> byKey = new HashMap<>();
      for (String pair :
          option.type() == Map.class ? option.originalStringValues() : List.<String>of()) {
        String other = byKey.put(Splitter.on('=').split(pair).iterator().next(), pair);
        if (other != null && !other.equals(pair)) {
          throw new InvalidInputException(
              "%1$s %2$s and %1$s %3$s contradict each other; give only one"
                  .formatted(option.longestName(), other, pair));
        }
      }
    }
  }

  private void create(ObjectNode configs) throws IOException {
    String table = configs.path("tableName").asText();
    if (rest().get("/tableConfigs").valueStream().anyMatch(each -> each.asText().equals(table))) {
      throw new InvalidInputException(
          "table %1$s exists; choose another name, or first run: cuvee table delete %1$s"
              .formatted(table));
    }
    rest().post("/tableConfigs", configs);
  }
}
