package dev.cuvee.cli.backup;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerOption;
import dev.cuvee.cli.output.Output;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code cuvee restore}. */
@Command(
    name = "restore",
    description = "Rebuild the catalog of an empty cluster, whose deep store has the files.",
    sortOptions = false,
    footer = {"%nExample:", "  cuvee restore monday.backup"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class RestoreCommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", description = "What 'cuvee backup' wrote.")
  Path file;

  @Mixin ControllerOption controller;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    JsonNode report;
    try (InputStream in = Files.newInputStream(file)) {
      report =
          controller.client().send("POST", "/cluster/restore", "application/gzip", in::transferTo);
    }
    output
        .text()
        .printf(
            "Restored tables: %s, segments: %s, rows: %s%n",
            report.path("tables"), report.path("segments"), report.path("rows"));
    if (report.path("unnamedFiles").asLong() > 0) {
      output
          .text()
          .printf(
              "Files in the tables' folders that the backup does not name: %s. Retention will"
                  + " remove them; copy out any whose rows you need.%n",
              report.path("unnamedFiles"));
    }
    output.text().println("Only the files' sizes were checked; 'cuvee verify TABLE' reads them.");
    output.json(report);
    return 0;
  }
}
