package dev.cuvee.cli.merge;

import dev.cuvee.cli.input.InputPaths;
import dev.cuvee.cli.input.ReadOptions;
import dev.cuvee.cli.input.TableFiles;
import dev.cuvee.cli.output.Output;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.nio.file.Path;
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
    description = "Merge files into segments on this machine, with no cluster.",
    footer = {
      "%nExample:",
      "  cuvee merge --schema schema.json --table table.json --out merged/ exports/"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class MergeCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "Segments, files that can be ingested, or folders of them.")
  List<Path> paths;

  @Option(names = "--schema", required = true, paramLabel = "FILE", description = "The schema.")
  Path schemaFile;

  @Option(
      names = "--table",
      required = true,
      paramLabel = "FILE",
      description = "The table config.")
  Path tableFile;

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
    TableConfig table = TableFiles.parse(TableFiles.read(tableFile), TableFiles.read(schemaFile));
    new FileMerge(table, level, reading, output).run(InputPaths.expand(paths), folder);
    return 0;
  }
}
