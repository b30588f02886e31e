package dev.cuvee.cli.merge;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.input.ReadOptions;
import dev.cuvee.cli.input.Scratch;
import dev.cuvee.cli.output.Output;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.format.segment.OwnLayout;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.BuiltSegment;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.SegmentNames;
import dev.cuvee.ingest.TableColumns;
import dev.cuvee.ingest.job.FileNotes;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@code cuvee merge} of any files into the segments of a table. */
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
    try (MergeOutput out = new MergeOutput(folder, output)) {
      List<Input> inputs = out.read(files, file -> prepare(file, out.scratch));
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
      List<Path> merged = out.merge(segments, passes);
      notes.lines().forEach(output.text()::println);
      SegmentNames names = new SegmentNames(table, null, Map.of(), "merged_" + table.name(), "");
      out.publish(merged, (place, summary) -> names.name("", summary.time(), place), result);
    }
  }

  private Input prepare(Path file, Scratch scratch) throws IOException {
    Optional<SegmentReader> segment = asSegment(file);
    if (segment.isEmpty()) {
      BuiltSegment built =
          builder.build(InputFile.of(file), Origin.uriOfFile(file), scratch.newPath());
      return new Input(built.path(), built.summary().rows(), built.omissions().notes());
    }
    columns.check(InputFile.of(file), segment.get());
    return new Input(file, segment.get().summary().rows(), List.of());
  }

  private static Optional<SegmentReader> asSegment(Path file) throws IOException {
    try {
      return Optional.of(SegmentReader.open(file)).filter(own -> own.layout() instanceof OwnLayout);
    } catch (CorruptSegmentException notOurs) {
      return Optional.empty();
    }
  }
}
