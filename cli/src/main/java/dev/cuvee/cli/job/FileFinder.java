package dev.cuvee.cli.job;

import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the files that a job works on. */
final class FileFinder {
  private FileFinder() {}

  /** The files under {@code root} in path order, less hidden ones and Spark's success marker. */
  static List<Path> list(Path root, boolean recursively) throws IOException {
    int depth = recursively ? Integer.MAX_VALUE : 1;
    try (Stream<Path> paths = Files.walk(root, depth, FileVisitOption.FOLLOW_LINKS)) {
      return paths
          .filter(path -> !Files.isDirectory(path) && !isHidden(root.relativize(path)))
          .sorted()
          .toList();
    }
  }

  private static boolean isHidden(Path relative) {
    for (Path part : relative) {
      if (part.toString().startsWith(".") || part.toString().equals("_SUCCESS")) {
        return true;
      }
    }
    return false;
  }

  /** Matches whole paths. Without a pattern, every path gives {@code otherwise}. */
  static PathMatcher matcher(String key, @Nullable String pattern, boolean otherwise) {
    if (pattern == null || pattern.isEmpty()) {
      return path -> otherwise;
    }
    try {
      return FileSystems.getDefault().getPathMatcher(pattern);
    } catch (IllegalArgumentException | UnsupportedOperationException e) {
      throw new InvalidInputException(
          key + " is '" + pattern + "'; use a pattern such as 'glob:**/*.csv' or 'regex:.*csv'", e);
    }
  }
}
