package dev.cuvee.cli.backup;

import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code cuvee backup}. */
@Command(
    name = "backup",
    description = "Save the catalog to a file. The deep store's files are not copied.",
    footer = {"%nExample:", "  cuvee backup monday.backup"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class BackupCommand extends ClientCommand {
  @Parameters(paramLabel = "FILE", description = "A new file.")
  Path file;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException {
    if (Files.exists(file)) {
      throw new InvalidInputException(file + " exists; a backup never overwrites a file");
    }
    Path folder = Files.createDirectories(file.toAbsolutePath().resolveSibling(""));
    Path partial = Files.createTempFile(folder, ".cuvee-backup-", ".partial");
    try {
      download(partial);
      Files.move(partial, file);
    } finally {
      Files.deleteIfExists(partial);
    }
    out.println("Saved the catalog to " + file + ". Back up the deep store as well.");
    return JsonNodeFactory.instance
        .objectNode()
        .put("file", file.toString())
        .put("bytes", Files.size(file));
  }

  private void download(Path target) throws IOException {
    try (FileChannel out = FileChannel.open(target, WRITE)) {
      rest().download("POST", "/cluster/backup", Channels.newOutputStream(out));
      out.force(true);
    }
    // Reading to the end checks the checksum.
    try (InputStream saved = Files.newInputStream(target);
        InputStream records = new GZIPInputStream(saved)) {
      records.transferTo(OutputStream.nullOutputStream());
    }
  }
}
