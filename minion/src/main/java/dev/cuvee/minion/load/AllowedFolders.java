package dev.cuvee.minion.load;

import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** The folders whose files a task may read. A path is judged by where its links lead. */
public record AllowedFolders(List<Path> roots) {
  public static final String KEY = "minion.ingestion.allowedDirs";

  /**
   * The real path. The error for a path outside does not reveal whether it exists.
   *
   * @throws InvalidInputException if it is outside, or missing
   */
  Path resolve(Path path) throws IOException {
    Path existing = path;
    while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS)) {
      existing = Objects.requireNonNull(existing.getParent());
    }
    if (!Files.exists(existing) || !holds(existing.toRealPath())) {
      throw new InvalidInputException(
          "%s does not lead to a folder that this minion may read; its setting %s lists those"
              .formatted(path, KEY));
    }
    if (!existing.equals(path)) {
      throw new InvalidInputException(path + " does not exist on this minion");
    }
    return path.toRealPath();
  }

  private boolean holds(Path real) throws IOException {
    for (Path root : roots) {
      if (Files.exists(root) && real.startsWith(root.toRealPath())) {
        return true;
      }
    }
    return false;
  }
}
