package dev.cuvee.controller.api.tasks;

import dev.cuvee.controller.queue.tasks.FailureText;
import dev.cuvee.controller.queue.tasks.ParkedWork;
import dev.cuvee.controller.queue.tasks.PlanningHistory;
import dev.cuvee.controller.queue.tasks.Subtasks;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.Plan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A generator's debug view of one table: its recent runs, and what it would plan now.
 *
 * @param parked the error of each failed subtask whose work the timed runs skip
 */
record GeneratorView(
    String tableNameWithType,
    String taskType,
    List<String> mostRecentSuccessRunTS,
    Map<String, String> mostRecentErrorRunMessages,
    int subtasksDue,
    List<String> passedOver,
    Map<String, String> parked) {

  static GeneratorView of(
      TaskQueue queue, CatalogState state, TaskGenerator generator, TableSnapshot table) {
    String type = generator.taskType();
    List<String> successes = new ArrayList<>();
    Map<String, String> errors = new LinkedHashMap<>();
    for (PlanningHistory.Run run : queue.history().runs(table, type)) {
      String time = Instant.ofEpochMilli(run.time().toEpochMilli()).toString();
      if (run.error().isEmpty()) {
        successes.add(time);
      } else {
        errors.put(time, run.error());
      }
    }
    Plan plan;
    try {
      plan = generator.plan(queue.request(state, TaskOrder.timed(type, Set.of()), table));
    } catch (RuntimeException | LinkageError e) {
      plan = new Plan(List.of(), List.of("Planning fails: " + FailureText.describe(e)));
    }
    Map<String, String> parked = new TreeMap<>();
    ParkedWork.forTimedRun(state, type, table)
        .forEach(subtask -> parked.put(Subtasks.name(subtask), subtask.getInfo()));
    return new GeneratorView(
        table.nameWithType(),
        type,
        successes,
        errors,
        plan.subtasks().size(),
        plan.notes(),
        parked);
  }
}
