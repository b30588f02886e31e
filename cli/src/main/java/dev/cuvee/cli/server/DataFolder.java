package dev.cuvee.cli.server;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.io.MoreFiles;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Folders that belong to one process for its lifetime. */
public final class DataFolder {
  private DataFolder() {}

  /** Creates and locks a folder. The system drops the lock however the process ends. */
  public static Path claim(Path folder, Lifetime lifetime) throws IOException {
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new InvalidInputException(folder + " is a file, not a folder");
    }
    Files.createDirectories(folder);
    FileChannel lock = lifetime.add(FileChannel.open(folder.resolve("cuvee.lock"), CREATE, WRITE));
    if (lock.tryLock() == null) {
      throw new InvalidInputException(
          "another process is using " + folder + "; stop it, or choose another --data-dir");
    }
    return folder.toRealPath();
  }

  /** A new folder, which is deleted at the end. */
  public static Path temporary(Lifetime lifetime) throws IOException {
    Path folder = Files.createTempDirectory("cuvee-").toRealPath();
    AutoCloseable removal = () -> MoreFiles.deleteRecursively(folder, ALLOW_INSECURE);
    lifetime.add(removal);
    return folder;
  }
}
