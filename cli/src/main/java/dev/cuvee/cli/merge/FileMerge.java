package dev.cuvee.cli.merge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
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
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.BuiltSegment;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.SegmentNames;
import dev.cuvee.ingest.TableColumns;
import dev.cuvee.ingest.job.FileFinder;
import dev.cuvee.ingest.job.FileNotes;
import dev.cuvee.ingest.job.FileWorkers;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One run of {@code cuvee merge}. The segments appear in their folder only once all are checked.
 */
final class FileMerge {
  private record Input(Path segment, long rows, List<String> notes) {}

  private final TableConfig table;
  private final List<MergeSpec> passes;
  private final SegmentBuilder builder;
  private final TableColumns columns;
  private final Output output;

  FileMerge(TableConfig table, @Nullable String level, ReadOptions reading, Output output) {
    this.table = table;
    this.passes = passes(table, level);
    this.builder = reading.builder(table);
    this.columns = new TableColumns(table);
    this.output = output;
  }

  /** As in a cluster, rows first pass the lower levels that change them. */
  private static List<MergeSpec> passes(TableConfig table, @Nullable String wanted) {
    List<MergeLevel> levels = table.mergeRollup().map(MergeRollupConfig::levels).orElse(List.of());
    List<MergeSpec> passes = new ArrayList<>();
    for (MergeLevel level : levels) {
      MergeSpec spec = level.spec();
      if (wanted == null || wanted.equals(level.name())) {
        passes.add(spec);
        return passes;
      }
      if (spec.type() != MergeType.CONCAT || !spec.changes().erased().isEmpty()) {
        passes.add(spec);
      }
    }
    throw new InvalidInputException(
        levels.isEmpty()
            ? "the table config has no level under task.taskTypeConfigsMap.MergeRollupTask, such as \"daily.bucketTimePeriod\": \"1d\""
            : "there is no level '%s'; use one of %s"
                .formatted(wanted, levels.stream().map(MergeLevel::name).toList()));
  }

  void run(List<Path> files, Path folder) throws IOException, InterruptedException {
    createEmpty(folder);
    try (Scratch scratch = new Scratch(folder)) {
      List<Input> inputs = prepare(files, scratch);
      ObjectNode result = JsonNodeFactory.instance.objectNode();
      result.put("inputRows", inputs.stream().mapToLong(Input::rows).sum());
      ArrayNode allNotes = result.putArray("notes");
      FileNotes notes = new FileNotes();
      for (int i = 0; i < files.size(); i++) {
        for (String note : inputs.get(i).notes()) {
          allNotes.add(files.get(i) + ": " + note);
          notes.add(files.get(i).toString(), note);
        }
      }
      List<Path> segments =
          inputs.stream().filter(in -> in.rows() > 0).map(Input::segment).toList();
      result.set(
          "segments", moveTo(folder, segments.isEmpty() ? segments : merge(segments, scratch)));
      notes.lines().forEach(output.text()::println);
      print(result);
    }
  }

  /** The folder must be empty, or its readers would see the rows of an earlier run too. */
  private static void createEmpty(Path folder) throws IOException {
    if (Files.exists(folder)
        && (!Files.isDirectory(folder) || !FileFinder.listSegments(folder).isEmpty())) {
      throw new InvalidInputException(folder + " is not an empty folder; give a new one to --out");
    }
    Files.createDirectories(folder);
  }

  private List<Input> prepare(List<Path> files, Scratch scratch)
      throws IOException, InterruptedException {
    AtomicLong done = new AtomicLong();
    try (ProgressBar bar = output.progress("Reading")) {
      return new FileWorkers()
          .map(
              files,
              file -> {
                Input input = prepare(file, scratch);
                bar.show(done.incrementAndGet(), files.size());
                return input;
              });
    } catch (InvalidInputException e) {
      throw ReadOptions.inFlags(e);
    }
  }

  private Input prepare(Path file, Scratch scratch) throws IOException {
    SegmentReader segment;
    try {
      segment = SegmentReader.open(file);
    } catch (CorruptSegmentException notOurs) {
      BuiltSegment built =
          builder.build(InputFile.of(file), Origin.uriOfFile(file), scratch.newPath());

      return new Input(built.path(), built.summary().rows(), built.omissions().notes());
    }
    columns.check(InputFile.of(file), segment);
    return new Input(file, segment.summary().rows(), List.of());
  }

  private List<Path> merge(List<Path> inputs, Scratch scratch) throws IOException {
    Runtime runtime = Runtime.getRuntime();
    List<Path> segments = inputs;
    try (LocalMerge merge =
        new LocalMerge(
            MergeEngine.DEFAULT, runtime.maxMemory() / 2, runtime.availableProcessors())) {
      for (MergeSpec spec : passes) {
        segments = merge.merge(spec, segments, Files.createDirectory(scratch.newPath()));
      }
    }
    return segments;
  }

  private ArrayNode moveTo(Path folder, List<Path> segments) throws IOException {
    SegmentNames names = new SegmentNames(table, null, Map.of(), "merged_" + table.name(), "");
    ArrayNode moved = JsonNodeFactory.instance.arrayNode();
    for (Path segment : segments) {
      SegmentSummary summary = SegmentReader.open(segment).summary();
      Path target = folder.resolve(names.name("", summary.time(), moved.size()) + ".parquet");
      Files.move(segment, target);
      moved
          .addObject()
          .put("file", target.toString())
          .put("rows", summary.rows())
          .put("bytes", Files.size(target));
    }
    return moved;
  }

  private void print(JsonNode result) {
    PrintWriter out = output.text();

    TextTable segments = new TextTable("file", "rows", "bytes");
    result.path("segments").forEach(segment -> segments.addAll(segment.valueStream().toList()));
    segments.printTo(out);
    long rows = result.findValues("rows").stream().mapToLong(JsonNode::asLong).sum();
    out.printf("Rows in: %d, rows out: %d%n", result.path("inputRows").asLong(), rows);
    output.json(result);
  }
}
