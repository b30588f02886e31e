package dev.cuvee.cli.input;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** A hidden folder for unfinished work, which is removed on closing, and also on Ctrl-C. */
public final class Scratch implements Closeable {
  private final Path folder;
  private final Thread onExit = new Thread(this::delete);

  public Scratch(Path parent) throws IOException {
    folder = Files.createTempDirectory(parent, ".cuvee");
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  public Path folder() {
    return folder;
  }

  public Path newPath() {
    return folder.resolve(UUID.randomUUID().toString());
  }

  /** The work may have committed by now, so a failure does not fail the command. */
  private void delete() {
    try {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      System.err.println("cuvee: could not remove " + folder);
    }
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(onExit);
    delete();
  }
}
