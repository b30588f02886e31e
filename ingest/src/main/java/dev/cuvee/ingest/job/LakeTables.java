package dev.cuvee.ingest.job;

import dev.cuvee.format.InvalidInputException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;

/**
 * Refuses the files of a Delta, Iceberg or Hudi table. Such a table's folder also holds files that
 * were replaced or never committed, and only its log tells which those are.
 */
public final class LakeTables {
  private record Format(String name, String logFolder, Pattern logFile) {}

  private static final Pattern ANY = Pattern.compile(".+");
  private static final List<Format> FORMATS =
      List.of(
          new Format("a Delta", "_delta_log/", ANY),
          new Format("a Hudi", ".hoodie/", ANY),
          new Format(
              "an Iceberg",
              "metadata/",
              Pattern.compile(
                  "(v\\d+|\\d+-.+)(\\.gz)?\\.metadata\\.json(\\.gz)?|(snap-.*|.*-m\\d+)\\.avro")));

  private final IOFunction<String, List<String>> lister;
  private final Set<String> checkedFolders = new HashSet<>();

  /** The lister gives the names in a folder: a thousand are enough, and a missing one has none. */
  public LakeTables(IOFunction<String, List<String>> lister) {
    this.lister = lister;
  }

  /** Checks local files, both where they are named and where their links lead. */
  public static void refuseLocal(List<Path> files) throws IOException {
    LakeTables tables = new LakeTables(LakeTables::localNames);
    Set<Path> folders = new HashSet<>();
    for (Path file : files) {
      Path absolute = file.toAbsolutePath().normalize();
      tables.refuse(absolute.toString());
      // The files of one folder share its real path, unless they are links themselves.
      if ((Files.isSymbolicLink(file) || folders.add(absolute.resolveSibling("")))
          && Files.exists(file)) {
        tables.refuse(file.toRealPath().toString());
      }
    }
  }

  private static List<String> localNames(String folder) throws IOException {
    Path path = Path.of(folder);
    if (!Files.isDirectory(path) || !Files.isReadable(path)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(path)) {
      return entries.limit(1000).map(entry -> String.valueOf(entry.getFileName())).toList();
    }
  }

  /** Throws if any folder above the file is such a table. */
  public void refuse(String file) throws IOException {
    String path = file.replace(File.separatorChar, '/');
    for (int end = path.lastIndexOf('/'); end >= 0; end = path.lastIndexOf('/', end - 1)) {
      String folder = path.substring(0, end + 1);
      if (folder.endsWith("//") || !checkedFolders.add(folder)) {
        return;
      }
      for (Format format : FORMATS) {
        if (lister.apply(folder + format.logFolder()).stream()
            .anyMatch(format.logFile().asMatchPredicate())) {
          throw new InvalidInputException(
              "%s is %s table, whose files also hold rows that were replaced or deleted; export its rows to another folder with an engine that reads it, and load that"
                  .formatted(folder, format.name()));
        }
      }
    }
  }
}
