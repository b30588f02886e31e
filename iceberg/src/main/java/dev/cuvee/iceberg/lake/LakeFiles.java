package dev.cuvee.iceberg.lake;

import static java.util.Objects.requireNonNull;

import dev.cuvee.controller.state.deepstore.Folders;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Moves a table's data files between their places and this machine's disk. It is safe from many
 * threads.
 */
public record LakeFiles(ObjectStore objects) {
  private static final Pattern LOCAL = Pattern.compile("(?:file:(?://)?)?(/.*)");

  /** Reaches the files that are in S3. */
  public interface ObjectStore {
    void download(String location, long bytes, Path target) throws IOException;

    /** The store checks the hash of what it gets. */
    void upload(Path file, String location) throws IOException;

    void delete(String location) throws IOException;
  }

  /** Empty unless the location is on a file system. */
  static Optional<Path> localPath(String location) {
    Matcher local = LOCAL.matcher(location);
    return local.matches() ? Optional.of(Path.of(local.group(1))) : Optional.empty();
  }

  /** A local file with the location's bytes. One from S3 is downloaded to {@code spare}. */
  public Path fetch(String location, long bytes, Path spare) throws IOException {
    Optional<Path> local = localPath(location);
    if (local.isEmpty()) {
      objects.download(location, bytes, spare);
    }
    return local.orElse(spare);
  }

  /** Stores a file durably, and may move it. Returns a local file with the stored bytes. */
  public Path store(Path file, String location) throws IOException {
    Path target = localPath(location).orElse(null);
    if (target == null) {
      objects.upload(file, location);
      return file;
    }
    Path folder = requireNonNull(target.getParent());
    Folders.createDurably(folder);
    try (FileChannel moved = FileChannel.open(Files.move(file, target), StandardOpenOption.WRITE)) {
      moved.force(true);
    }
    Folders.sync(folder);
    return target;
  }

  public void delete(String location) throws IOException {
    Optional<Path> local = localPath(location);
    if (local.isPresent()) {
      Files.deleteIfExists(local.get());
    } else {
      objects.delete(location);
    }
  }
}
