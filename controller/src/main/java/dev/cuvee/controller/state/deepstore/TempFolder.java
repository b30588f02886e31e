package dev.cuvee.controller.state.deepstore;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The folder for files on their way to the deep store. Whoever puts one there calls {@link
 * #reserve} first and {@link #remove} at the end. So any other entry is another controller's, or
 * abandoned.
 */
public final class TempFolder {
  private static final Logger LOG = LoggerFactory.getLogger(TempFolder.class);
  private static final Duration SURELY_ABANDONED = Duration.ofDays(1);

  /** The names of the entries that this process is using. */
  private static final Set<String> IN_USE = ConcurrentHashMap.newKeySet();

  private TempFolder() {}

  /** The path for a new file or folder, which no cleaning by this process will touch. */
  public static Path reserve(Path folder) {
    String name = "upload-" + UUID.randomUUID();
    IN_USE.add(name);
    return folder.resolve(name);
  }

  /** Deletes a reserved entry. If that fails, the entry is left to a later cleaning. */
  public static void remove(Path entry) {
    try {
      deleteIfExists(entry);
    } catch (IOException e) {
      LOG.warn("Could not delete {}", entry, e);
    } finally {
      IN_USE.remove(entry.getFileName().toString());
    }
  }

  /**
   * Deletes every entry that this process is not using. Only the leader may call it, since no other
   * controller can finish an upload.
   */
  public static void clearAbandoned(Path folder) throws IOException {
    clear(folder, Long.MAX_VALUE);
  }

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
        if (!IN_USE.contains(entry.getFileName().toString())
            && entry.toFile().lastModified() < cutoffMs) {
          deleteIfExists(entry);
        }
      }
    }
  }

  private static void deleteIfExists(Path entry) throws IOException {
    try {
      MoreFiles.deleteRecursively(entry, ALLOW_INSECURE);
    } catch (IOException e) {
      // Its owner may have removed it meanwhile.
      if (!Files.notExists(entry)) {
        throw e;
      }
    }
  }
}
