package dev.cuvee.benchmarks.data;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The folders that the benchmark makes for inputs and outputs. */
public final class Folders {
  private Folders() {}

  /** In name order. */
  public static List<Path> list(Path folder) throws IOException {
    return MoreFiles.listFiles(folder).stream().sorted().toList();
  }

  public static Path recreate(Path folder) throws IOException {
    delete(folder);
    return Files.createDirectories(folder);
  }

  public static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  /** The size of these files, and of all within those that are folders. */
  public static long bytes(List<Path> paths) throws IOException {
    long bytes = 0;
    for (Path path : paths) {
      try (Stream<Path> files = Files.walk(path)) {
        bytes += files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
      }
    }
    return bytes;
  }
}
