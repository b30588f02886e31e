package dev.cuvee.cli.job;

import dev.cuvee.cli.input.Scratch;
import dev.cuvee.cli.job.JobSpec.NameSpec;
import dev.cuvee.cli.job.JobSpec.ReaderSpec;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.ingest.BuiltSegment;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.SegmentNames;
import dev.cuvee.ingest.job.FileFinder;
import dev.cuvee.ingest.job.FileNotes;
import dev.cuvee.ingest.rows.FileWorkers;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The first half of a job: one segment from each input file, several files at once. */
record SegmentCreation(SegmentBuilder builder, SegmentNames names, FileWorkers workers) {
  record Build(Path input, BuiltSegment segment) {
    boolean hasRows() {
      return segment.summary().rows() > 0;
    }
  }

  static SegmentCreation of(JobSpec spec, TableConfig table) {
    ReaderSpec reader = JobSpec.required(spec.recordReaderSpec(), "recordReaderSpec");
    NameSpec naming =
        Objects.requireNonNullElse(spec.segmentNameGeneratorSpec(), new NameSpec(null, null));
    int asked = spec.segmentCreationJobParallelism();
    return new SegmentCreation(
        new SegmentBuilder(
            table,
            JobSpec.required(reader.dataFormat(), "recordReaderSpec.dataFormat"),
            Objects.requireNonNullElse(reader.configs(), Map.of())),
        new SegmentNames(
            table,
            naming.type(),
            Objects.requireNonNullElse(naming.configs(), Map.of()),
            TableNames.typed(table.name()),
            ""),
        asked > 0 ? new FileWorkers(asked) : new FileWorkers());
  }

  /** Builds all files, or fails with the error of the first bad one in order. */
  List<Build> build(List<InputFile> files, Scratch scratch)
      throws IOException, InterruptedException {
    names.checkCanName(files.size());
    return workers.map(
        files,
        file -> {
          String uri = names.originUri(Origin.uriOfFile(FileFinder.requireRegular(file.path())));
          return new Build(file.path(), builder.build(file, uri, scratch.newPath()));
        });
  }

  /** Names the segments that have rows, and prints the files' notes and the totals. */
  List<JobSegment> nameAndReport(List<Build> builds, PrintWriter out) {
    List<JobSegment> segments = new ArrayList<>();
    Map<Path, Integer> filesByFolder = new HashMap<>();
    FileNotes notes = new FileNotes();
    long rows = 0;
    long skippedRows = 0;
    for (int i = 0; i < builds.size(); i++) {
      Path input = builds.get(i).input();
      int inFolder = filesByFolder.merge(input.resolveSibling(""), 1, Integer::sum) - 1;
      BuiltSegment built = builds.get(i).segment();
      built.omissions().notes().forEach(note -> notes.add(input.toString(), note));
      if (built.summary().rows() > 0) {
        int sequence = names.numbersAcrossFolders() ? i : inFolder;
        String name = names.name(input.toString(), built.summary().time(), sequence);
        segments.add(new JobSegment(name, built.path(), input));
      } else {
        notes.add(input.toString(), "no rows, so no segment");
      }
      rows += built.summary().rows();
      skippedRows += built.omissions().skippedRows();
    }
    notes.lines().forEach(out::println);
    out.printf(
        "Segments built: %d, rows: %d%s%n",
        segments.size(), rows, skippedRows == 0 ? "" : ", bad rows skipped: " + skippedRows);
    return segments;
  }
}
