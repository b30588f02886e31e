package dev.cuvee.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.input.ReadOptions;
import dev.cuvee.cli.input.Scratch;
import dev.cuvee.cli.output.Output;
import dev.cuvee.cli.output.ProgressBar;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.format.time.Interval;
import dev.cuvee.ingest.SegmentNames;
import dev.cuvee.ingest.job.FileWorkers;
import dev.cuvee.ingest.rows.Omissions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One run of {@code cuvee ingest}: a job without a spec, which keeps no copy of its segments. */
final class Ingestion {
  private final ControllerClient controller;
  private final ReadOptions reading;
  private final Output output;

  Ingestion(ControllerClient controller, ReadOptions reading, Output output) {
    this.controller = controller;
    this.reading = reading;
    this.output = output;
  }

  void load(String tableName, List<Path> inputs, @Nullable Interval range)
      throws IOException, InterruptedException {
    TableConfig table = JobTable.fetch(controller, tableName);
    SegmentNames names =
        new SegmentNames(table, null, Map.of(), TableNames.typed(table.name()), "");
    SegmentCreation creation =
        new SegmentCreation(reading.builder(table), names, new FileWorkers());
    try (Scratch scratch = new Scratch(Path.of(System.getProperty("java.io.tmpdir")))) {
      List<SegmentCreation.Build> builds = build(creation, inputs, scratch);
      List<JobSegment> segments = creation.nameAndReport(builds, output.text());
      if (segments.isEmpty() && range != null) {
        throw new InvalidInputException("the files have no rows, so nothing was replaced");
      }
      JsonNode answer =
          segments.isEmpty()
              ? JsonNodeFactory.instance.objectNode().put("status", "The files have no rows")
              : new SegmentPush(table.name(), segments, output.text()).once(controller, range);
      output.json(withBuilds(answer, builds));
    }
  }

  private List<SegmentCreation.Build> build(
      SegmentCreation creation, List<Path> inputs, Scratch scratch)
      throws IOException, InterruptedException {
    long total = inputs.stream().mapToLong(file -> file.toFile().length()).sum();
    AtomicLong done = new AtomicLong();
    try (ProgressBar bar = output.progress("Reading")) {
      bar.show(0, total);
      return creation.build(inputs, scratch, bytes -> bar.show(done.addAndGet(bytes), total));
    } catch (InvalidInputException e) {
      throw ReadOptions.inFlags(e);
    }
  }

  /** The controller saw only the segments, and not what their files left out. */
  private static JsonNode withBuilds(JsonNode answer, List<SegmentCreation.Build> builds) {
    int index = 0;
    for (SegmentCreation.Build build : builds) {
      if (build.hasRows() && answer.path("segments").get(index++) instanceof ObjectNode segment) {
        Omissions omissions = build.segment().omissions();
        segment.put("file", build.input().toString()).put("skippedRows", omissions.skippedRows());
        omissions.notes().forEach(segment.withArrayProperty("notes")::add);
      }
    }
    return answer;
  }
}
