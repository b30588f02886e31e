package dev.cuvee.cli.job;

import dev.cuvee.cli.job.JobSpec.NameSpec;
import dev.cuvee.cli.job.JobSpec.ReaderSpec;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.ingest.BuiltSegment;
import dev.cuvee.format.ingest.FileWork;
import dev.cuvee.format.ingest.Origin;
import dev.cuvee.format.ingest.SegmentBuilder;
import dev.cuvee.format.ingest.SegmentNames;
import dev.cuvee.format.ingest.rows.InputFile;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/** The first half of a job: one segment from each input file, several files at once. */
final class SegmentCreation {
  private final JobSpec spec;
  private final PrintWriter out;
  private final SegmentBuilder builder;
  private final SegmentNames names;

  SegmentCreation(JobSpec spec, TableConfig table, PrintWriter out) {
    this.spec = spec;
    this.out = out;
    ReaderSpec reader = JobSpec.required(spec.recordReaderSpec(), "recordReaderSpec");
    this.builder =
        new SegmentBuilder(
            table,
            JobSpec.required(reader.dataFormat(), "recordReaderSpec.dataFormat"),
            Objects.requireNonNullElse(reader.configs(), Map.of()));
    NameSpec naming =
        Objects.requireNonNullElse(spec.segmentNameGeneratorSpec(), new NameSpec(null, null));
    this.names =
        new SegmentNames(
            table,
            naming.type(),
            Objects.requireNonNullElse(naming.configs(), Map.of()),
            TableNames.typed(table.name()),
            "");
  }

  /** The files that the spec selects, less the segments that earlier runs left among them. */
  List<Path> findInputs(OutputFolder output) throws IOException {
    Path root = spec.inputRoot();
    if (!Files.exists(root)) {
      throw new InvalidInputException("inputDirURI " + root + " does not exist");
    }
    PathMatcher included =
        FileFinder.matcher("includeFileNamePattern", spec.includeFileNamePattern(), true);
    PathMatcher excluded =
        FileFinder.matcher("excludeFileNamePattern", spec.excludeFileNamePattern(), false);
    List<Path> all =
        FileFinder.list(root, !Boolean.FALSE.equals(spec.searchRecursively())).stream()
            .filter(file -> !output.holds(file) && !excluded.matches(file))
            .toList();
    List<Path> inputs = all.stream().filter(included::matches).toList();
    if (inputs.isEmpty()) {
      throw new InvalidInputException(
          all.isEmpty()
              ? "there are no input files in " + root
              : "includeFileNamePattern '%s' matches no whole path, such as %s"
                  .formatted(spec.includeFileNamePattern(), all.get(0)));
    }
    if (inputs.size() < all.size()) {
      out.printf(
          "Passed over %d of %d files, which includeFileNamePattern does not match, such as %s%n",
          all.size() - inputs.size(),
          all.size(),
          all.stream().filter(file -> !included.matches(file)).findFirst().orElseThrow());
    }
    names.checkCanName(inputs.size());
    return inputs;
  }

  /** Builds all files or fails, with the fault of the first bad one in path order. */
  List<JobSegment> build(List<Path> inputs, Path scratch) throws IOException, InterruptedException {
    int asked = spec.segmentCreationJobParallelism();
    FileWork work = asked > 0 ? new FileWork(asked) : new FileWork();
    return nameAndReport(
        inputs,
        work.map(
            inputs,
            input ->
                builder.build(
                    InputFile.of(input),
                    names.originUri(Origin.uriOfFile(input)),
                    scratch.resolve(UUID.randomUUID().toString()))));
  }

  private List<JobSegment> nameAndReport(List<Path> inputs, List<BuiltSegment> builds) {
    List<JobSegment> segments = new ArrayList<>();
    Map<Path, Integer> filesByFolder = new HashMap<>();
    long rows = 0;
    long skippedRows = 0;
    for (int i = 0; i < inputs.size(); i++) {
      Path input = inputs.get(i);
      int inFolder = filesByFolder.merge(input.resolveSibling(""), 1, Integer::sum) - 1;
      BuiltSegment built = builds.get(i);
      built.omissions().notes().forEach(note -> out.println(input + ": " + note));
      if (built.summary().rows() > 0) {
        int sequence = names.numbersAcrossFolders() ? i : inFolder;
        String name = names.name(input.toString(), built.summary().time(), sequence);
        segments.add(new JobSegment(name, built.path(), input));
      } else if (spec.failOnEmptySegment()) {
        throw new InvalidInputException(input + " has no rows, and failOnEmptySegment is set");
      } else {
        out.println(input + ": no rows, so no segment");
      }
      rows += built.summary().rows();
      skippedRows += built.omissions().skippedRows();
    }
    out.printf(
        "Segments built: %d, rows: %d%s%n",
        segments.size(), rows, skippedRows == 0 ? "" : ", bad rows skipped: " + skippedRows);
    return segments;
  }
}
