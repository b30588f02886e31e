package dev.cuvee.cli.job;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One run of a job spec. */
final class IngestionJob {
  private final JobSpec spec;
  private final JobType type;
  private final List<ControllerClient> controllers;
  private final OutputFolder output;
  private final PrintWriter out;

  IngestionJob(JobSpec spec, @Nullable String controllerUrl, PrintWriter out) {
    this.spec = spec;
    this.type = spec.type();
    this.controllers =
        (controllerUrl == null ? spec.controllerUrls() : List.of(controllerUrl))
            .stream().map(ControllerClient::new).toList();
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
    SegmentCreation creation = new SegmentCreation(spec, JobTable.fetch(spec, controllers), out);
    List<Path> inputs = creation.findInputs(output);
    Path scratch = output.newScratch();
    try {
      List<JobSegment> segments = creation.build(inputs, scratch);
      if (type.pushes() && !segments.isEmpty()) {
        push(segments);
      }
      if (!type.pushes() || !spec.cleanUpOutputDir()) {
        keep(segments);
      }
    } finally {
      MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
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
      new SegmentPush(spec, segments, out).to(controller);
    }
  }
}
