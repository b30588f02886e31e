package dev.cuvee.iceberg.attached;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableChange;
import dev.cuvee.controller.tasktype.Commit;
import dev.cuvee.controller.tasktype.Proof;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.iceberg.maintain.Outcomes;
import dev.cuvee.iceberg.maintain.Plan;
import dev.cuvee.proto.LakeSurvey;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.eclipse.jetty.server.Request;

/**
 * Plans the work on an attached table. A generator does no I/O, so a task begins with a survey,
 * whose report lists the batches. Each is a subtask, and the last of them to end begins the next
 * survey. One that finds nothing ends the task.
 */
public final class IcebergGenerator implements TaskGenerator {
  @Override
  public String taskType() {
    return TableConfig.ATTACHED_TASK_TYPE;
  }

  @Override
  public boolean takesAttached() {
    return true;
  }

  @Override
  public boolean plansFollowUps() {
    return false;
  }

  @Override
  public void check(TableConfig table) {
    var unused = Attachment.of(table);
    if (table.tasks().size() > 1) {
      throw new InvalidInputException(
          "An attached table has no other task type; its levels go under " + taskType());
    }
  }

  @Override
  public Plan plan(Request request) {
    return request.open().isEmpty()
        ? new Plan(List.of(survey(0)), List.of())
        : new Plan(List.of(), List.of("A task is working on the table"));
  }

  private static PlannedSubtask survey(int round) {
    return subtask(new Step(round, ""), "Find the files to rewrite");
  }

  private static PlannedSubtask subtask(Step step, String work) {
    return new PlannedSubtask(List.of(), Json.write(step), Map.of("work", work));
  }

  @Override
  public String outputName(Subtask subtask, int sequence, SegmentSummary output) {
    throw new InvalidInputException("An attached table has no segments");
  }

  @Override
  public List<SegmentRecord> accept(
      Subtask subtask, List<SegmentRecord> outputs, String report, Instant now) {
    return outputs;
  }

  /** The rows were proven and committed in the other catalog, so this only stores the outcome. */
  @Override
  public Commit commit(
      CatalogState state,
      Subtask subtask,
      List<SegmentRecord> outputs,
      String report,
      Instant now) {
    Step step = Step.of(subtask.plan().payload());
    LakeSurvey found = Uncheck.get(() -> LakeSurvey.parseFrom(Base64.getDecoder().decode(report)));
    int round = found.getHasMore() ? step.round() : step.round() + 1;
    List<PlannedSubtask> next = new ArrayList<>();
    found
        .getBatchesList()
        .forEach(
            batch -> next.add(subtask(new Step(round, batch.getId()), batch.getDescription())));
    if (!step.isSurvey() && state.openSubtasks(subtask.table()).count() == 1) {
      next.add(survey(step.round()));
    }
    List<String> sentences = Outcomes.sentences(found.getOutcome());
    return new Commit(
        TableChange.of(SegmentSwap.replace(List.of(), outputs)),
        new Proof.SameRows(),
        sentences.isEmpty() ? Commit.SUCCEEDED : String.join(". ", sentences),
        Outcomes.counts(found.getOutcome()),
        next);
  }
}
