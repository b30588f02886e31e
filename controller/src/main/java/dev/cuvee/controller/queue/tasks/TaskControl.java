package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.proto.ClusterRecord;
import dev.cuvee.proto.SubtaskRecord;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What operators do to the queue. Each call is one transaction, after which the minions are told to
 * stop the attempts that it ended. What was committed before stays.
 */
public record TaskControl(TaskQueue queue) {
  /** Takes back the type's running subtasks, and starts no more until {@link #resume}. */
  public void stop(String type) {
    queue.update(
        tx -> {
          setStopped(tx, type, true);
          tx.state().tasks(type).stream()
              .flatMap(task -> task.openSubtasks().stream())
              .forEach(subtask -> Transitions.suspend(tx, subtask, "Its queue was stopped"));
        });
  }

  public void resume(String type) {
    queue.update(tx -> setStopped(tx, type, false));
  }

  /** Aborts the task's open subtasks, and returns how many there were. */
  public int cancel(String task) {
    return queue.compute(
        tx -> {
          List<SubtaskRecord> open = tx.state().task(task).openSubtasks();
          open.forEach(subtask -> Transitions.abort(tx, subtask, "The task was cancelled"));
          return open.size();
        });
  }

  /** Forgets a task, finished or not. */
  public void delete(String task) {
    queue.update(tx -> tx.dropTask(task));
  }

  /** Forgets the type's finished tasks. */
  public void cleanUp(String type) {
    queue.update(
        tx ->
            tx.state().tasks(type).stream()
                .filter(TaskSnapshot::isFinished)
                .forEach(task -> tx.dropTask(task.name())));
  }

  /** Forgets all the type's tasks, and that it was stopped. */
  public void deleteQueue(String type) {
    queue.update(
        tx -> {
          tx.state().tasks(type).forEach(task -> tx.dropTask(task.name()));
          setStopped(tx, type, false);
        });
  }

  /** Stores cluster configs. They apply at once, to running subtasks too. */
  public void putConfigs(Map<String, String> configs) {
    var unused = TaskPolicy.from(configs);
    queue.update(
        tx -> tx.putCluster(tx.state().cluster().toBuilder().putAllConfigs(configs).build()));
  }

  public void deleteConfig(String key) {
    queue.update(
        tx -> {
          if (!tx.state().cluster().containsConfigs(key)) {
            throw new NotFoundException("Cluster config '%s' not found.".formatted(key));
          }
          tx.putCluster(tx.state().cluster().toBuilder().removeConfigs(key).build());
        });
  }

  public static String explainStopped(String type) {
    return "The queue of %1$s is stopped; PUT /tasks/%1$s/resume starts it".formatted(type);
  }

  private static void setStopped(Transaction tx, String type, boolean stopped) {
    ClusterRecord cluster = tx.state().cluster();
    Set<String> types = new TreeSet<>(cluster.getStoppedTaskTypesList());
    if (stopped ? types.add(type) : types.remove(type)) {
      tx.putCluster(
          cluster.toBuilder().clearStoppedTaskTypes().addAllStoppedTaskTypes(types).build());
    }
  }
}
