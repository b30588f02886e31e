package dev.cuvee.cli.task;

import dev.cuvee.cli.client.ControllerOption;
import dev.cuvee.cli.output.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee preview}. */
@Command(
    name = "preview",
    description = "Show what a task would merge and what detail it would lose. Change nothing.",
    sortOptions = false,
    footer = {"%nExamples:", "  cuvee preview sales", "  cuvee preview sales --config rollup.json"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class PreviewCommand implements Callable<Integer> {
  @Parameters(paramLabel = "TABLE", description = "The table.")
  String table;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "A table config, the task's settings or a compaction spec. Default: the stored config.")
  @Nullable Path config;

  @Option(names = "--type", paramLabel = "TYPE", description = "Default: MergeRollupTask.")
  String type = "";

  @Mixin ControllerOption controller;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    byte[] body = config == null ? new byte[0] : Files.readAllBytes(config);
    PreviewView.show(PreviewView.fetch(controller.client(), table, type, body), output);
    return 0;
  }
}
