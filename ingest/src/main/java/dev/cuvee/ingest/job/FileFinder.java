package dev.cuvee.ingest.job;

import com.google.common.base.Splitter;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** Lists the files that a job works on. */
public final class FileFinder {
  /** An underscore marks an engine's own files, but Spark keeps a folder such as {@code _day=1}. */
  private static final Pattern HIDDEN_FOLDER = Pattern.compile("(?s)\\..*|_(?!\\w*=).*");

  /** Also matches Hadoop's unfinished copies, and its folder markers in S3. */
  private static final Pattern HIDDEN_FILE =
      Pattern.compile("(?s)[._].*|.*(\\._COPYING_|_\\$folder\\$)");

  private static final Pattern DOTTED = Pattern.compile("(?s)\\..*");

  private FileFinder() {}

  /** The files under {@code root} in path order, less those with a hidden name below it. */
  public static List<Path> list(Path root, boolean recursively) throws IOException {
    return sorted(root, recursively, HIDDEN_FOLDER, HIDDEN_FILE);
  }

  /**
   * Visits the same files at any depth, in no order. {@code check} sees each folder first, and
   * throws if it may not be listed.
   */
  public static void visit(
      Path root, IOConsumer<Path> check, BiConsumer<Path, BasicFileAttributes> visitor)
      throws IOException {
    walk(root, true, check, HIDDEN_FOLDER, HIDDEN_FILE, visitor);
  }

  /** For a folder of segments, whose names may begin with an underscore, as a table's may. */
  public static List<Path> listSegments(Path root) throws IOException {
    return sorted(root, true, DOTTED, DOTTED);
  }

  private static List<Path> sorted(
      Path root, boolean recursively, Pattern hiddenFolder, Pattern hiddenFile) throws IOException {
    List<Path> files = new ArrayList<>();
    walk(root, recursively, folder -> {}, hiddenFolder, hiddenFile, (file, any) -> files.add(file));
    files.sort(null);
    return files;
  }

  private static void walk(
      Path root,
      boolean recursively,
      IOConsumer<Path> check,
      Pattern hiddenFolder,
      Pattern hiddenFile,
      BiConsumer<Path, BasicFileAttributes> visitor)
      throws IOException {
    Files.walkFileTree(
        root,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        recursively ? Integer.MAX_VALUE : 1,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes)
              throws IOException {
            if (isHidden(root, folder, hiddenFolder)) {
              return FileVisitResult.SKIP_SUBTREE;
            }
            check.accept(folder);
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (!attributes.isDirectory() && !isHidden(root, file, hiddenFile)) {
              visitor.accept(file, attributes);
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure)
              throws IOException {
            // A writer may rename a file while its folder is listed.
            if (isHidden(root, file, hiddenFile)
                || (failure instanceof NoSuchFileException && !file.equals(root))) {
              return FileVisitResult.CONTINUE;
            }
            throw failure;
          }
        });
  }

  /** Whether {@link #list} would pass over the file with this path below its root. */
  public static boolean isHidden(String relativePath) {
    List<String> names = Splitter.on('/').splitToList(relativePath);
    int last = names.size() - 1;
    return HIDDEN_FILE.matcher(names.get(last)).matches()
        || names.stream().limit(last).anyMatch(HIDDEN_FOLDER.asMatchPredicate());
  }

  private static boolean isHidden(Path root, Path path, Pattern hidden) {
    return !path.equals(root) && hidden.matcher(String.valueOf(path.getFileName())).matches();
  }

  /** Refuses a pipe or a device. A reader opens its file more than once, and would miss rows. */
  public static Path requireRegular(Path file) throws IOException {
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
