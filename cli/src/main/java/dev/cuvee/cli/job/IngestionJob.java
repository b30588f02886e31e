package dev.cuvee.cli.job;

import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.Login;
import dev.cuvee.cli.input.Scratch;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.ingest.job.FileFinder;
import dev.cuvee.ingest.job.LakeTables;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One run of a job spec. */
final class IngestionJob {
  private final JobSpec spec;
  private final JobType type;
  private final List<ControllerClient> controllers;
  private final Login login;
  private final OutputFolder output;
  private final PrintWriter out;

  IngestionJob(JobSpec spec, @Nullable String controllerUrl, Login login, PrintWriter out) {
    this.login = login;
    this.spec = spec;
    this.type = spec.type();
    this.controllers =
        (controllerUrl == null ? spec.controllerUrls() : List.of(controllerUrl))
            .stream().map(url -> new ControllerClient(url, login)).toList();
    this.output = new OutputFolder(spec);
    this.out = out;
    if (type.pushes() && controllers.isEmpty()) {
      throw new InvalidInputException("the job spec has no pinotClusterSpecs to push to");
    }
  }

  void run() throws IOException, InterruptedException {
    if (type.builds()) {
      buildAndPush();
      return;
    }
    List<JobSegment> segments = output.findSegments();
    for (ControllerClient controller : controllers) {
      // A refusal that comes while the segments are still being sent would be lost.
      controller.get("/tables/" + ControllerClient.encode(spec.tableName()));
    }
    push(segments);
    if (spec.cleanUpOutputDir()) {
      for (JobSegment segment : segments) {
        Files.delete(segment.path());
      }
    }
  }

  /** Pushes what this run built, and never what else lies in the output folder. */
  private void buildAndPush() throws IOException, InterruptedException {
    SegmentCreation creation = SegmentCreation.of(spec, JobTable.fetch(spec, controllers, login));
    List<Path> inputs = findInputs();
    try (Scratch scratch = output.newScratch()) {
      List<SegmentCreation.Build> builds = creation.build(inputs, scratch, bytes -> {});
      for (SegmentCreation.Build build : builds) {
        if (spec.failOnEmptySegment() && !build.hasRows()) {
          throw new InvalidInputException(
              build.input() + " has no rows, and failOnEmptySegment is set");
        }
      }
      List<JobSegment> segments = creation.nameAndReport(builds, out);
      if (type.pushes() && !segments.isEmpty()) {
        push(segments);
      }
      if (!type.pushes() || !spec.cleanUpOutputDir()) {
        keep(segments);
      }
    }
  }

  private void keep(List<JobSegment> segments) throws IOException {
    Optional<Path> outdated = output.findOutdated(segments);
    if (outdated.isPresent()) {
      String fault = outdated.get() + " is from an earlier run and differs; set overwriteOutput";
      if (!type.pushes()) {
        throw new InvalidInputException(fault);
      }
      out.println("The table is up to date, but " + fault);
    }
    output.keep(segments);
  }

  private void push(List<JobSegment> segments) throws IOException, InterruptedException {
    for (ControllerClient controller : controllers) {
      new SegmentPush(spec.tableName(), segments, out).withRetries(controller, spec.push());
    }
  }

  /** The files that the spec selects, less the segments that earlier runs left among them. */
  private List<Path> findInputs() throws IOException {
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
    LakeTables.refuseLocal(inputs);
    if (inputs.size() < all.size()) {
      out.printf(
          "Passed over %d of %d files, which includeFileNamePattern does not match, such as %s%n",
          all.size() - inputs.size(),
          all.size(),
          all.stream().filter(file -> !included.matches(file)).findFirst().orElseThrow());
    }
    return inputs;
  }
}
