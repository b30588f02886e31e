package dev.cuvee.cli.input;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.ingest.job.FileFinder;
import dev.cuvee.ingest.job.LakeTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns a command's files and folders into a list of files. */
public final class InputPaths {
  private InputPaths() {}

  /** A file that is named twice, or reached by two links, is listed once. */
  public static List<Path> expand(List<Path> arguments) throws IOException {
    Map<Path, Path> byRealPath = new LinkedHashMap<>();
    for (Path argument : arguments) {
      List<Path> files = FileFinder.list(argument, true);
      if (files.isEmpty()) {
        throw new InvalidInputException("there are no files in " + argument);
      }
      for (Path file : files) {
        byRealPath.putIfAbsent(FileFinder.requireRegular(file).toRealPath(), file);
      }
    }
    List<Path> inputs = List.copyOf(byRealPath.values());
    LakeTables.refuseLocal(inputs);
    return inputs;
  }
}
