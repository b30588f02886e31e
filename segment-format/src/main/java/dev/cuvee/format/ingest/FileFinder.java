package dev.cuvee.format.ingest;

import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lists the files that a job works on. */
public final class FileFinder {
  private FileFinder() {}

  /** The files under {@code root} in path order, less hidden ones and Spark's success marker. */
  public static List<Path> list(Path root, boolean recursively) throws IOException {
    return list(root, recursively, folder -> folder);
  }

  /** The same, but {@code gate} sees each folder before it is listed, and may throw. */
  public static List<Path> list(Path root, boolean recursively, FileWork.Step<Path, Path> gate)
      throws IOException {
    List<Path> files = new ArrayList<>();
    Files.walkFileTree(
        root,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        recursively ? Integer.MAX_VALUE : 1,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes)
              throws IOException {
            if (isHidden(root, folder)) {
              return FileVisitResult.SKIP_SUBTREE;
            }
            gate.apply(folder);
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (!attributes.isDirectory() && !isHidden(root, file)) {
              files.add(file);
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure)
              throws IOException {
            if (isHidden(root, file)) {
              return FileVisitResult.CONTINUE;
            }
            throw failure;
          }
        });
    files.sort(null);
    return files;
  }

  private static boolean isHidden(Path root, Path path) {
    String name = String.valueOf(path.getFileName());
    return !path.equals(root) && (name.startsWith(".") || name.equals("_SUCCESS"));
  }

  /** Refuses a pipe or a device. A reader opens its file more than once, and would miss rows. */
  public static Path regular(Path file) throws IOException {
    if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
      throw new InvalidInputException(file + " is not a regular file; save its content to one");
    }
    return file;
  }

  /** Matches whole paths. Without a pattern, every path gives {@code otherwise}. */
  public static PathMatcher matcher(String key, @Nullable String pattern, boolean otherwise) {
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

  /** A path or a {@code file:} URI. A relative path starts at the working directory. */
  public static Path localPath(String location, String key) {
    if (location.startsWith("file:")) {
      try {
        return Path.of(URI.create(location.replace(" ", "%20"))).normalize();
      } catch (IllegalArgumentException e) {
        throw new InvalidInputException(key + " is '" + location + "': " + e.getMessage(), e);
      }
    }
    if (location.isBlank() || location.matches("\\p{Alpha}[\\w+.-]+://.*")) {
      throw new InvalidInputException(
          key + " is '" + location + "'; use a local path or a file: URI");
    }
    return Path.of(location).toAbsolutePath().normalize();
  }
}
