package dev.cuvee.cli.job;

import dev.cuvee.cli.client.ControllerOption;
import dev.cuvee.cli.input.InputPaths;
import dev.cuvee.cli.input.ReadOptions;
import dev.cuvee.cli.output.Output;
import dev.cuvee.format.time.Interval;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee ingest}. */
@Command(
    name = "ingest",
    description = "Load files into a table, all or none. A file that it has adds no rows.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  cuvee ingest sales exports/ late.csv",
      "  cuvee ingest sales corrected.csv --replace 2024-03-01/2024-03-02"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class IngestCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "TABLE", description = "The table to load into.")
  String table;

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "FILE",
      description = "Files or folders.")
  List<Path> paths;

  @Option(
      names = "--replace",
      paramLabel = "INTERVAL",
      description = "Swap ALL rows of START/END (UTC, end excluded) for those of the files.")
  @Nullable String replace;

  @Mixin ReadOptions reading;
  @Mixin ControllerOption controller;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Interval range = replace == null ? null : Interval.parse(replace);
    new Ingestion(controller.client(), reading, output)
        .load(table, InputPaths.expand(paths), range);
    return 0;
  }
}
