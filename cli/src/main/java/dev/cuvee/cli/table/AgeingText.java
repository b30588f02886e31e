package dev.cuvee.cli.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.output.QuestionsText;
import dev.cuvee.controller.advice.preview.Questions;
import dev.cuvee.format.Json;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.guess.Ladder;
import dev.cuvee.ingest.guess.MergeChoices;
import java.io.PrintWriter;
import java.util.List;

/** Says what becomes of a new table's rows as they age, and what can then be asked of them. */
final class AgeingText {
  private AgeingText() {}

  /** Takes the document of {@code /tableConfigs} that the choices made. */
  static void print(MergeChoices choices, JsonNode configs, PrintWriter out) {
    out.println();
    Ladder ladder = choices.ladder();
    if (ladder == null) {
      out.println("Merges keep every row. A table made with --rollup PERIOD would fold them.");
    }
    for (Ladder.Step step : ladder == null ? List.<Ladder.Step>of() : ladder.steps()) {
      out.printf(
          "Merges fold rows%s to one for each %s and set of dimensions.%n",
          step.age() == null ? "" : " older than " + step.age(), step.rounding());
    }
    if (choices.keep() != null) {
      out.printf("Rows older than %s are deleted.%n", choices.keep());
    }
    if (ladder != null) {
      QuestionsText.print(Json.tree(Json.write(questions(configs))), out);
      out.printf(
          "%nTo keep more, add --dimension COLUMN (filters), --percentiles METRIC or --aggregate METRIC=last.%n");
    }
  }

  private static Questions questions(JsonNode configs) {
    TableConfig table =
        TableConfig.parse(
            configs.path("offline").toString(),
            SchemaJson.parse(configs.path("schema").toString()));
    return Questions.after(
        table.mergeRollup().orElseThrow().levels().stream().map(MergeLevel::spec).toList());
  }
}
