package dev.cuvee.cli.table;

import dev.cuvee.format.schema.DataType;
import dev.cuvee.ingest.guess.ColumnChoices;
import dev.cuvee.ingest.guess.MergeChoices;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that overrule what is guessed of the columns, as a picocli mixin. */
final class ColumnOptions {
  @Option(names = "--time", paramLabel = "COLUMN", description = "The time column.")
  @Nullable String time;

  @Option(
      names = "--dimension",
      split = ",",
      paramLabel = "COLUMN",
      description = "Columns that a rollup groups by.")
  List<String> dimensions = new ArrayList<>();

  @Option(
      names = "--metric",
      split = ",",
      paramLabel = "COLUMN",
      description = "Columns that a rollup folds.")
  List<String> metrics = new ArrayList<>();

  @Option(
      names = "--type",
      paramLabel = "COLUMN=TYPE",
      description = "A column's type, such as STRING, LONG, DOUBLE or TIMESTAMP.")
  Map<String, DataType> types = new HashMap<>();

  @Option(
      names = "--epoch",
      paramLabel = "COLUMN=UNIT",
      description = "A column of counts since 1970, and their unit, such as SECONDS or DAYS.")
  Map<String, TimeUnit> epochs = new HashMap<>();

  @Option(
      names = "--omit",
      split = ",",
      paramLabel = "COLUMN",
      description = "Columns that the table does not keep, such as a row's id.")
  List<String> omitted = new ArrayList<>();

  ColumnChoices choices(MergeChoices.Extras extras) {
    return new ColumnChoices(time, dimensions, metrics, types, epochs, omitted, extras);
  }
}
