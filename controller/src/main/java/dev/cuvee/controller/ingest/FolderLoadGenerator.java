package dev.cuvee.controller.ingest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.controller.catalog.CatalogState;
import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.store.SegmentRecords;
import dev.cuvee.controller.tasktype.Commit;
import dev.cuvee.controller.tasktype.Proof;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.Plan;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.ingest.BatchConfig;
import dev.cuvee.format.ingest.BatchJob;
import dev.cuvee.format.ingest.BatchReport;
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
import org.eclipse.jetty.server.Request;

/** Plans one subtask for each folder, so that a folder's files are published together. */
public final class FolderLoadGenerator implements TaskGenerator {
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
  public boolean plansFollowUps() {
    return false;
  }

  @Override
  public Proof proof(Subtask subtask, String report) {
    return new Proof.Loaded(Json.read(report, BatchReport.class).loaded());
  }

  /** Adds only the outputs that the table lacks. */
  @Override
  public Commit commit(
      CatalogState state,
      Subtask subtask,
      List<SegmentRecord> outputs,
      String report,
      Instant now) {
    TableSnapshot table = subtask.table();
    List<Arrival> arrivals =
        accept(subtask, outputs, report, now).stream()
            .map(segment -> new Arrival(segment, originOf(segment), null))
            .toList();
    List<Load> loads = LoadPlanner.plan(table, arrivals, now);
    String status =
        LoadReport.ofJob(table.nameWithType(), loads.stream().map(LoadReport.Segment::of).toList())
            .status();
    long skipped = Json.read(report, BatchReport.class).skippedRows();
    return new Commit(
        LoadChange.of(table, loads, List.of()),
        proof(subtask, report),
        skipped == 0 ? status : status + ". Bad rows skipped: " + skipped,
        Map.of());
  }

  private static Origin originOf(SegmentRecord output) {
    return Origin.fromProperties(output.getCustomMap()).orElseThrow();
  }
}
