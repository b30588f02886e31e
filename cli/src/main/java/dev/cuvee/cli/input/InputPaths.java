package dev.cuvee.cli.input;

import dev.cuvee.cli.output.ProgressBar;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.ingest.job.FileFinder;
import dev.cuvee.ingest.job.LakeTables;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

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

  /** The files, made to move the bar as they are read. Reading one again does not move it. */
  public static List<InputFile> withProgress(List<Path> files, ProgressBar bar) {
    long total = files.stream().mapToLong(file -> file.toFile().length()).sum();
    AtomicLong done = new AtomicLong();
    bar.show(0, total);
    List<InputFile> inputs = new ArrayList<>();
    for (Path file : files) {
      AtomicLong furthest = new AtomicLong();
      LongConsumer progress =
          position -> {
            long before = furthest.getAndAccumulate(position, Math::max);
            bar.show(done.addAndGet(Math.max(0, position - before)), total);
          };
      inputs.add(new InputFile(file, file.toString(), progress));
    }
    return inputs;
  }
}
