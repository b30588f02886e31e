package dev.cuvee.cli.merge;

import dev.cuvee.cli.input.InputPaths;
import dev.cuvee.cli.input.ReadOptions;
import dev.cuvee.cli.input.TableFiles;
import dev.cuvee.cli.output.Output;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee merge}. */
@Command(
    name = "merge",
    description = {
      "Merge files on this machine, with no cluster.",
      "Without a table, it joins Parquet files of one schema, and changes no type or value."
    },
    footer = {
      "%nExamples:",
      "  cuvee merge --sort-by ts --out merged/ small-files/",
      "  cuvee merge --schema schema.json --table table.json --out merged/ exports/"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class MergeCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "Segments, files that can be ingested, or folders of them.")
  List<Path> paths;

  @Option(
      names = "--schema",
      paramLabel = "FILE",
      description = "The schema, to make a table's segments.")
  @Nullable Path schemaFile;

  @Option(
      names = "--table",
      paramLabel = "FILE",
      description = "The table config that goes with it.")
  @Nullable Path tableFile;

  @Option(
      names = "--sort-by",
      split = ",",
      paramLabel = "COLUMN",
      description = "Without a table, the order of the rows.")
  List<String> sortBy = new ArrayList<>();

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "A new or empty folder for the segments.")
  Path folder;

  @Option(
      names = "--level",
      paramLabel = "NAME",
      description = "The merge level to reach. Default: the lowest.")
  @Nullable String level;

  @Mixin ReadOptions reading;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (schemaFile == null && tableFile == null && level == null && reading.settings().isEmpty()) {
      new PlainMerge(sortBy, output).run(InputPaths.expand(paths), folder);
      return 0;
    }
    if (schemaFile == null || tableFile == null || !sortBy.isEmpty()) {
      throw new InvalidInputException(
          "to make a table's segments, give both --schema and --table, and no --sort-by");
    }
    TableConfig table = TableFiles.parse(TableFiles.read(tableFile), TableFiles.read(schemaFile));
    new FileMerge(table, level, reading, output).run(InputPaths.expand(paths), folder);
    return 0;
  }
}
