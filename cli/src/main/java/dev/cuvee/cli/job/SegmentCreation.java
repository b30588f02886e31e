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
import dev.cuvee.ingest.job.FileWorkers;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** The first half of a job: one segment from each input file, several files at once. */
final class SegmentCreation {
  record Build(Path input, BuiltSegment segment) {
    boolean hasRows() {
      return segment.summary().rows() > 0;
    }
  }

  private final SegmentBuilder builder;
  private final SegmentNames names;
  private final FileWorkers work;

  SegmentCreation(SegmentBuilder builder, SegmentNames names, FileWorkers work) {
    this.builder = builder;
    this.names = names;
    this.work = work;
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

  /**
   * Builds all files or fails, with the fault of the first bad one in order.
   *
   * @param progress hears of the input's bytes as they are read
   */
  List<Build> build(List<Path> inputs, Scratch scratch, LongConsumer progress)
      throws IOException, InterruptedException {
    names.checkCanName(inputs.size());
    return work.map(
        inputs,
        input -> {
          AtomicLong furthest = new AtomicLong();
          LongConsumer reached =
              position ->
                  progress.accept(
                      Math.max(0, position - furthest.getAndAccumulate(position, Math::max)));
          BuiltSegment segment =
              builder.build(
                  new InputFile(FileFinder.requireRegular(input), input.toString(), reached),
                  names.originUri(Origin.uriOfFile(input)),
                  scratch.newPath());
          return new Build(input, segment);
        });
  }

  /** The segments that have rows. */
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
