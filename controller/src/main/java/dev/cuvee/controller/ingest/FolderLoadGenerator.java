package dev.cuvee.controller.ingest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.controller.catalog.Transaction;
import dev.cuvee.controller.store.SegmentRecords;
import dev.cuvee.controller.tasktype.LoadGenerator;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.ingest.BatchConfig;
import dev.cuvee.format.ingest.BatchJob;
import dev.cuvee.format.ingest.Origin;
import dev.cuvee.format.ingest.SegmentNames;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Plans one subtask for each folder, so that a folder's files are published together. */
public final class FolderLoadGenerator implements LoadGenerator {
  @Override
  public String taskType() {
    return BatchJob.TASK_TYPE;
  }

  @Override
  public void check(TableConfig table) {
    var unused = jobsOf(table);
  }

  @Override
  public Plan plan(Request request) {
    return plan(request, jobsOf(request.table().config()));
  }

  @Override
  public Plan planAdHoc(Request request, Map<String, String> taskConfigs) {
    return taskConfigs.isEmpty()
        ? plan(request)
        : plan(request, List.of(BatchJob.of(request.table().config(), taskConfigs)));
  }

  private static Plan plan(Request request, List<BatchJob> jobs) {
    List<PlannedSubtask> subtasks = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (BatchJob job : jobs) {
      String payload = Json.write(job);
      if (request.open().stream().anyMatch(open -> open.payload().equals(payload))) {
        notes.add(job.folder() + " is being loaded");
      } else {
        subtasks.add(new PlannedSubtask(List.of(), payload, job.configs()));
      }
    }
    return new Plan(subtasks, notes);
  }

  private static List<BatchJob> jobsOf(TableConfig table) {
    JsonNode maps =
        JsonSection.parse(table.json(), "table config")
            .node()
            .at("/ingestionConfig/batchIngestionConfig/batchConfigMaps");
    if (!maps.isArray() || maps.isEmpty()) {
      throw new InvalidInputException(
          BatchJob.TASK_TYPE
              + " needs an inputDirURI in the list ingestionConfig.batchIngestionConfig.batchConfigMaps");
    }
    return maps.valueStream()
        .map(map -> BatchJob.of(table, BatchConfig.texts("batchConfigMaps", map)))
        .toList();
  }

  /** Only names the file; the segment's own name may depend on its input's path. */
  @Override
  public String outputName(Subtask subtask, int sequence, SegmentSummary output) {
    return subtask.table().nameWithType() + "_" + sequence;
  }

  @Override
  public List<SegmentRecord> accept(
      Subtask subtask, List<SegmentRecord> outputs, String report, Instant now) {
    SegmentNames names =
        Json.read(subtask.plan().payload(), BatchJob.class).names(subtask.table().config());
    List<SegmentRecord> named = new ArrayList<>();
    for (SegmentRecord output : outputs) {
      String path = originOf(output).path();
      String name = names.name(path, SegmentRecords.summary(output).time(), named.size());
      named.add(output.toBuilder().setName(name).build());
    }
    return named;
  }

  @Override
  public String publish(
      Transaction tx, Subtask subtask, List<SegmentRecord> accepted, String report) {
    List<Arrival> arrivals =
        accepted.stream().map(segment -> new Arrival(segment, originOf(segment), null)).toList();
    List<LoadReport.Segment> loads =
        Publisher.apply(tx, subtask.table(), arrivals, null).loads().stream()
            .map(LoadReport.Segment::of)
            .toList();
    String status = LoadReport.ofJob(subtask.table().nameWithType(), loads).status();
    return report.isEmpty() ? status : status + ". " + report;
  }

  private static Origin originOf(SegmentRecord output) {
    return Origin.fromProperties(output.getCustomMap()).orElseThrow();
  }
}
