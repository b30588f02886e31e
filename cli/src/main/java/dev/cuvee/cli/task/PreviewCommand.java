package dev.cuvee.cli.task;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ClientCommand;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee preview}. */
@Command(
    name = "preview",
    description = "Show what a task would merge and what detail it would lose. Change nothing.",
    footer = {"%nExamples:", "  cuvee preview sales", "  cuvee preview sales --config rollup.json"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class PreviewCommand extends ClientCommand {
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

  @Override
  protected JsonNode run(PrintWriter out) throws IOException {
    byte[] body = config == null ? new byte[0] : Files.readAllBytes(config);
    return PreviewView.show(PreviewView.fetch(rest(), table, type, body), out);
  }
}
