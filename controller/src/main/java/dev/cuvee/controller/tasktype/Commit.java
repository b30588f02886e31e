package dev.cuvee.controller.tasktype;

import com.google.common.base.Preconditions;
import dev.cuvee.controller.state.catalog.TableChange;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import java.util.List;
import java.util.Map;

/**
 * What a task type makes of a finished subtask. The queue checks the proof and then applies the
 * change, whole or not at all. It deletes the outputs that the change leaves out.
 *
 * @param outcome what to show as the subtask's result
 * @param counts figures to store with the subtask
 * @param next subtasks without inputs that go on where this one stopped, in the same task
 */
public record Commit(
    TableChange change,
    Proof proof,
    String outcome,
    Map<String, Long> counts,
    List<PlannedSubtask> next) {
  public static final String SUCCEEDED = "Succeeded";

  public Commit {
    Preconditions.checkArgument(
        next.stream().allMatch(subtask -> subtask.inputs().isEmpty()),
        "Only a plan can claim segments");
  }

  public Commit(TableChange change, Proof proof, String outcome, Map<String, Long> counts) {
    this(change, proof, outcome, counts, List.of());
  }
}
