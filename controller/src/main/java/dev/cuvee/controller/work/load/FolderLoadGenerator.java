package dev.cuvee.controller.work.load;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.tasktype.Commit;
import dev.cuvee.controller.tasktype.Proof;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.Plan;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.SegmentNames;
import dev.cuvee.ingest.job.BatchConfig;
import dev.cuvee.ingest.job.FileNotes;
import dev.cuvee.ingest.job.FolderJob;
import dev.cuvee.ingest.job.FolderReport;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Request;

/**
 * Plans one subtask for each folder. It publishes a bounded number of new files together, and is
 * followed by another if the minion reports that there are more.
 */
public final class FolderLoadGenerator implements TaskGenerator {
  @Override
  public String taskType() {
    return FolderJob.TASK_TYPE;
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
        : plan(request, List.of(FolderJob.of(request.table().config(), taskConfigs)));
  }

  private static Plan plan(Request request, List<FolderJob> jobs) {
    List<PlannedSubtask> subtasks = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (FolderJob job : jobs) {
      if (request.open().stream().anyMatch(open -> jobOf(open).resumingAfter(null).equals(job))) {
        notes.add(job.folder() + " is being loaded");
      } else {
        subtasks.add(subtaskOf(job));
      }
    }
    return new Plan(subtasks, notes);
  }

  private static PlannedSubtask subtaskOf(FolderJob job) {
    return new PlannedSubtask(List.of(), Json.write(job), job.configs());
  }

  private static FolderJob jobOf(PlannedSubtask subtask) {
    return Json.read(subtask.payload(), FolderJob.class);
  }

  private static List<FolderJob> jobsOf(TableConfig table) {
    JsonNode maps =
        JsonSection.parse(table.json(), "table config")
            .node()
            .at("/ingestionConfig/batchIngestionConfig/batchConfigMaps");
    if (!maps.isArray() || maps.isEmpty()) {
      throw new InvalidInputException(
          FolderJob.TASK_TYPE
              + " needs an inputDirURI in the list ingestionConfig.batchIngestionConfig.batchConfigMaps");
    }
    return maps.valueStream()
        .map(map -> FolderJob.of(table, BatchConfig.texts("batchConfigMaps", map)))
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
    SegmentNames names = jobOf(subtask.plan()).names(subtask.table().config());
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
    return new Proof.Loaded(Json.read(report, FolderReport.class).loaded());
  }

  /** Adds the outputs that the table lacks. A file that conflicts does not hold up the others. */
  @Override
  public Commit commit(
      CatalogState state,
      Subtask subtask,
      List<SegmentRecord> outputs,
      String report,
      Instant now) {
    TableSnapshot table = subtask.table();
    FolderJob job = jobOf(subtask.plan());
    FolderReport files = Json.read(report, FolderReport.class);
    List<StoredSegment> segments = describe(job, files, accept(subtask, outputs, report, now));
    LoadPlanner.Result plan = new LoadPlanner(table, now).plan(segments);
    String last = files.resumeAfter();
    return new Commit(
        LoadChange.of(table, plan.decisions(), List.of()),
        proof(subtask, report),
        outcomeOf(table.nameWithType(), files, plan),
        Map.of(),
        last == null ? List.of() : List.of(subtaskOf(job.resumingAfter(last))));
  }

  /** Sums up what one subtask did with its part of a folder, in a text of bounded length. */
  private static String outcomeOf(String table, FolderReport report, LoadPlanner.Result plan) {
    List<String> parts = new ArrayList<>();

    parts.add(
        LoadReport.counts(
            table, LoadReport.Segment.ofEach(plan.decisions()), report.unreadFiles()));
    if (report.skippedRows() > 0) {
      parts.add("Bad rows skipped: " + report.skippedRows());
    }
    int left = report.leftFiles() + plan.conflicts().size();
    if (left > 0) {
      parts.add("Files left for the next run: " + left);
      Stream.concat(report.causes().stream(), plan.conflicts().stream().map(Exception::getMessage))
          .limit(FolderReport.MAX_CAUSES)
          .forEach(parts::add);
    }
    parts.addAll(report.notes());
    FileNotes notes = new FileNotes();
    for (LoadDecision decision : plan.decisions()) {
      if (!decision.note().isEmpty()) {
        notes.add(decision.stored().origin().path(), decision.note());
      }
    }
    parts.addAll(notes.lines());
    return String.join(". ", parts);
  }

  private static List<StoredSegment> describe(
      FolderJob job, FolderReport files, List<SegmentRecord> outputs) {
    String folderUri = job.folderUri();
    String readWith = job.readWith();
    List<StoredSegment> segments = new ArrayList<>();
    for (int i = 0; i < outputs.size(); i++) {
      var listing = new StoredSegment.Listing(folderUri, files.inputs().get(i), readWith);
      segments.add(new StoredSegment(outputs.get(i), originOf(outputs.get(i)), null, listing));
    }
    return segments;
  }

  private static Origin originOf(SegmentRecord output) {
    return Origin.fromProperties(output.getCustomMap()).orElseThrow();
  }
}
