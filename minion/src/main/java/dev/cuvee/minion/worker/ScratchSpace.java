package dev.cuvee.minion.worker;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.io.MoreFiles;
import dev.cuvee.proto.Crash;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One minion's folder under a parent that others may share. A locked file beside it shows that its
 * owner is alive, so the next minion to start removes what a killed one left.
 */
public final class ScratchSpace implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(ScratchSpace.class);
  private static final String PREFIX = "cuvee-minion-";
  private static final String LOCK_SUFFIX = ".lock";

  /** Never opened a second time, because closing any handle on a file drops this process's lock. */
  private static final Set<Path> OWN_LOCKS = ConcurrentHashMap.newKeySet();

  private final Path lockFile;
  private final FileChannel lock;

  private final List<Crash> crashes;
  private final CrashNotes notes;

  private ScratchSpace(Path lockFile, FileChannel lock, List<Crash> crashes) {
    this.lockFile = lockFile;
    this.lock = lock;
    this.crashes = crashes;
    this.notes = new CrashNotes(folderOf(lockFile));
  }

  public static synchronized ScratchSpace open(Path parent) throws IOException {
    Path realParent = Files.createDirectories(parent).toRealPath();
    List<Crash> crashes = removeAbandoned(realParent);
    Path lockFile = Files.createTempFile(realParent, PREFIX, LOCK_SUFFIX);
    OWN_LOCKS.add(lockFile);
    FileChannel lock = FileChannel.open(lockFile, WRITE);
    lock.lock();
    Files.createDirectory(folderOf(lockFile));
    return new ScratchSpace(lockFile, lock, crashes);
  }

  /** What was running on the dead minions whose folders this one removed. */
  List<Crash> crashes() {
    return crashes;
  }

  CrashNotes notes() {
    return notes;
  }

  /** Makes an empty folder that only this user can read. */
  Path newAttemptFolder() throws IOException {
    // A cleaner of temp folders may have removed an idle minion's folder.
    return Files.createTempDirectory(Files.createDirectories(folderOf(lockFile)), "attempt-");
  }

  static void delete(Path path) {
    try {
      if (Files.exists(path)) {
        MoreFiles.deleteRecursively(path, ALLOW_INSECURE);
      }
    } catch (IOException e) {
      LOG.warn("Could not delete {}", path, e);
    }
  }

  @Override
  public void close() throws IOException {
    delete(folderOf(lockFile));
    lock.close();
    Files.deleteIfExists(lockFile);
    OWN_LOCKS.remove(lockFile);
  }

  private static List<Crash> removeAbandoned(Path parent) throws IOException {
    List<Crash> crashes = new ArrayList<>();
    try (DirectoryStream<Path> locks =
        Files.newDirectoryStream(parent, PREFIX + "*" + LOCK_SUFFIX)) {
      for (Path lockFile : locks) {
        if (!OWN_LOCKS.contains(lockFile)) {
          removeIfUnlocked(lockFile, crashes);
        }
      }
    }
    return List.copyOf(crashes);
  }

  private static void removeIfUnlocked(Path lockFile, List<Crash> crashes) {
    try (FileChannel lock = FileChannel.open(lockFile, WRITE)) {
      if (lock.tryLock() != null) {
        crashes.addAll(CrashNotes.readFrom(folderOf(lockFile)));
        delete(folderOf(lockFile));
        Files.delete(lockFile);
      }
    } catch (IOException e) {
      LOG.debug("{} is another user's, or already gone", lockFile, e);
    }
  }

  private static Path folderOf(Path lockFile) {
    return lockFile.resolveSibling(MoreFiles.getNameWithoutExtension(lockFile));
  }
}
