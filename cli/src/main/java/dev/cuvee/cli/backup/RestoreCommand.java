package dev.cuvee.cli.backup;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerOption;
import dev.cuvee.cli.output.Output;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee restore}. */
@Command(
    name = "restore",
    description = "Rebuild a lost catalog from the deep store, or from a backup file.",
    sortOptions = false,
    footer = {"%nExamples:", "  cuvee restore", "  cuvee restore monday.backup --table sales"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class RestoreCommand implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description =
          "What 'cuvee backup' wrote, to go back to that moment. Without it, all that was acknowledged comes back.")
  @Nullable Path file;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      split = ",",
      description = "Restore only this table, beside those that the cluster has.")
  List<String> tables = new ArrayList<>();

  @Mixin ControllerOption controller;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    JsonNode report = restore();
    output
        .text()
        .printf(
            "Restored tables: %s, segments: %s, rows: %s%n",
            report.path("tables"), report.path("segments"), report.path("rows"));
    report.path("notes").forEach(note -> output.text().println(note.asText()));
    output.text().println("Only the files' sizes were checked; 'cuvee verify TABLE' reads them.");
    output.json(report);
    return 0;
  }

  private JsonNode restore() throws IOException {
    String path =
        "/cluster/restore?newest="
            + (file == null)
            + tables.stream()
                .map(table -> "&table=" + ControllerClient.encode(table))
                .collect(joining());
    if (file == null) {
      return controller.client().post(path);
    }
    try (InputStream in = Files.newInputStream(file)) {
      return controller.client().send("POST", path, "application/gzip", in::transferTo);
    }
  }
}
