package dev.cuvee.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.Login;
import dev.cuvee.cli.input.Scratch;
import dev.cuvee.cli.input.TableFiles;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.job.FileFinder;
import dev.cuvee.ingest.job.LakeTables;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One run of a job spec. */
final class IngestionJob {
  private static final Pattern HTTP_URL = Pattern.compile("(?i)(https?://[^/]+)(/.*)");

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
      // Checks the table first, because an error that comes during the upload would be lost.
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
    SegmentCreation creation = SegmentCreation.of(spec, fetchTable());
    List<Path> inputs = findInputs();
    try (Scratch scratch = output.newScratch()) {
      List<SegmentCreation.Build> builds =
          creation.build(inputs.stream().map(InputFile::of).toList(), scratch);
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

  private TableConfig fetchTable() throws IOException {
    String path = "/tables/" + ControllerClient.encode(spec.tableName());
    TableConfig table =
        TableFiles.parse(
            fetch(spec.table().tableConfigURI(), "tableConfigURI", path),
            fetch(spec.table().schemaURI(), "schemaURI", path + "/schema"));
    if (!table.name().equals(spec.tableName())) {
      throw new InvalidInputException(
          "tableSpec.tableName is '%s', but tableConfigURI gives table '%s'"
              .formatted(spec.tableName(), table.name()));
    }
    return table;
  }

  /** Reads the URL or file that the spec gives under {@code key}, or else asks the controller. */
  private JsonNode fetch(@Nullable String location, String key, String restPath)
      throws IOException {
    if (location == null) {
      if (controllers.isEmpty()) {
        throw new InvalidInputException(
            "the job spec has neither tableSpec." + key + " nor pinotClusterSpecs");
      }
      return controllers.get(0).get(restPath);
    }
    Matcher url = HTTP_URL.matcher(location);
    return url.matches()
        ? new ControllerClient(url.group(1), login).get(url.group(2))
        : TableFiles.read(JobSpec.localPath(location, key));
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
