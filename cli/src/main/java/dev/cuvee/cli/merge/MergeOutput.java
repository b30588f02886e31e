package dev.cuvee.cli.merge;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.input.ReadOptions;
import dev.cuvee.cli.input.Scratch;
import dev.cuvee.cli.output.Output;
import dev.cuvee.cli.output.ProgressBar;
import dev.cuvee.cli.output.TextTable;
import dev.cuvee.engine.LocalMerge;
import dev.cuvee.engine.MergeEngine;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.ingest.job.FileFinder;
import dev.cuvee.ingest.rows.FileWorkers;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import org.apache.commons.io.function.IOFunction;

/** The folder of one {@code cuvee merge}. Its files appear only once all of them are checked. */
final class MergeOutput implements Closeable {
  private final Path folder;
  private final Output output;
  final Scratch scratch;

  /** The folder must be empty, or its readers would see the rows of an earlier run too. */
  MergeOutput(Path folder, Output output) throws IOException {
    if (Files.exists(folder)
        && (!Files.isDirectory(folder) || !FileFinder.listSegments(folder).isEmpty())) {
      throw new InvalidInputException(folder + " is not an empty folder; give a new one to --out");
    }
    Files.createDirectories(folder);
    this.folder = folder;
    this.output = output;
    this.scratch = new Scratch(folder);
  }

  /** Prepares the files on all cores. */
  <T> List<T> read(List<Path> files, IOFunction<Path, T> prepare)
      throws IOException, InterruptedException {
    AtomicLong done = new AtomicLong();
    try (ProgressBar bar = output.progress("Reading")) {
      return new FileWorkers()
          .map(
              files,
              file -> {
                T input = prepare.apply(file);
                bar.show(done.incrementAndGet(), files.size());
                return input;
              });
    } catch (InvalidInputException e) {
      throw ReadOptions.inFlags(e);
    }
  }

  /** Takes the inputs through each of the passes. */
  List<Path> merge(List<Path> inputs, List<MergeSpec> passes) throws IOException {
    Runtime runtime = Runtime.getRuntime();
    List<Path> segments = inputs;
    try (LocalMerge merge =
        new LocalMerge(
            MergeEngine.DEFAULT, runtime.maxMemory() / 2, runtime.availableProcessors())) {
      for (MergeSpec spec : inputs.isEmpty() ? List.<MergeSpec>of() : passes) {
        segments = merge.merge(spec, segments, Files.createDirectory(scratch.newPath()));
      }
    }
    return segments;
  }

  /**
   * Moves the merged files into the folder, and prints them. A name follows from a file's place.
   */
  void publish(
      List<Path> merged, BiFunction<Integer, SegmentSummary, String> names, ObjectNode result)
      throws IOException {
    ArrayNode moved = result.putArray("segments");
    TextTable table = new TextTable("file", "rows", "bytes");
    long rows = 0;
    for (Path file : merged) {
      SegmentSummary summary = SegmentReader.open(file).summary();
      Path target =
          Files.move(file, folder.resolve(names.apply(moved.size(), summary) + ".parquet"));
      table.addAll(
          moved
              .addObject()
              .put("file", target.toString())
              .put("rows", summary.rows())
              .put("bytes", Files.size(target))
              .valueStream()
              .toList());
      rows += summary.rows();
    }
    table.printTo(output.text());
    output.text().printf("Rows in: %d, rows out: %d%n", result.path("inputRows").asLong(), rows);
    output.json(result);
  }

  @Override
  public void close() throws IOException {
    scratch.close();
  }
}
