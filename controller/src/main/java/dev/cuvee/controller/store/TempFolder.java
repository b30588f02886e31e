package dev.cuvee.controller.store;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

/** The folder for files on their way to the deep store. Whoever puts one there removes it. */
public final class TempFolder {
  private static final Duration SURELY_ABANDONED = Duration.ofDays(1);

  private TempFolder() {}

  /**
   * Creates the folder, and clears it of what a killed controller left.
   *
   * @param exclusive no other controller can be using it
   */
  public static Path prepare(Path folder, boolean exclusive, Instant now) throws IOException {
    clear(folder, exclusive ? Long.MAX_VALUE : now.minus(SURELY_ABANDONED).toEpochMilli());
    return folder;
  }

  /** Removes what killed processes left of their uploads, in the folder and in the store. */
  public static void sweep(Path folder, DeepStore store, Instant now) throws IOException {
    Instant cutoff = now.minus(SURELY_ABANDONED);
    clear(folder, cutoff.toEpochMilli());
    store.abortUploadsBefore(cutoff);
  }

  private static void clear(Path folder, long cutoffMs) throws IOException {
    try (DirectoryStream<Path> entries =
        Files.newDirectoryStream(Files.createDirectories(folder))) {
      for (Path entry : entries) {
        // A file that another controller has just removed has the time 0.
        long modifiedMs = entry.toFile().lastModified();
        if (modifiedMs != 0 && modifiedMs < cutoffMs) {
          MoreFiles.deleteRecursively(entry, ALLOW_INSECURE);
        }
      }
    }
  }
}
