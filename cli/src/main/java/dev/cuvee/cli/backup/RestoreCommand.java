package dev.cuvee.cli.backup;

import static dev.cuvee.cli.client.ControllerClient.encode;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ClientCommand;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee restore}. */
@Command(
    name = "restore",
    description = "Rebuild a lost catalog from the deep store, or from a backup file.",
    footer = {"%nExamples:", "  cuvee restore", "  cuvee restore monday.backup --table sales"})
public final class RestoreCommand extends ClientCommand {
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

  @Override
  protected JsonNode run(PrintWriter out) throws IOException {
    JsonNode report = restore();
    out.printf(
        "Restored tables: %s, segments: %s, rows: %s%n",
        report.path("tables"), report.path("segments"), report.path("rows"));
    report.path("notes").forEach(note -> out.println(note.asText()));
    out.println("Only the files' sizes were checked; 'cuvee verify TABLE' reads them.");
    return report;
  }

  private JsonNode restore() throws IOException {
    String path =
        "/cluster/restore?newest="
            + (file == null)
            + tables.stream().map(table -> "&table=" + encode(table)).collect(joining());
    if (file == null) {
      return rest().post(path);
    }
    try (InputStream in = Files.newInputStream(file)) {
      return rest().send("POST", path, "application/gzip", in::transferTo);
    }
  }
}
