package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.queue.tasks.TaskPolicy.Limit;
import dev.cuvee.controller.queue.tasks.TaskPolicy.Setting;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.SubtaskRecord;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Ends the subtasks that can no longer succeed, and forgets old tasks. Guarded by the queue. */
final class Deadlines {
  /** What is kept of a finished task, so that a round need not read its subtasks again. */
  private record Ending(long createdMs, long finishMs, boolean completed) {}

  /** Why no minion can run a task's subtasks. */
  private record Lack(String task, String reason) {}

  private final Transitions transitions;
  private final TaskPolicy policy;
  private final Minions minions;
  private final InstantSource steadyClock;
  private Map<Lack, Long> sinceMsByLack = new HashMap<>();
  private final Map<String, Ending> endingByTask = new HashMap<>();

  Deadlines(
      Transitions transitions, TaskPolicy policy, Minions minions, InstantSource steadyClock) {
    this.transitions = transitions;
    this.policy = policy;
    this.minions = minions;
    this.steadyClock = steadyClock;
  }

  void enforce(Transaction tx) {
    for (MinionSession minion : minions.sessions) {
      for (AttemptId attempt : minion.attempts) {
        Subtasks.heldBy(tx.state(), attempt)
            .ifPresent(subtask -> transitions.endIfOverdue(tx, subtask));
      }
    }
    long steadyMs = steadyClock.millis();
    Map<Lack, Long> lacks = new HashMap<>();
    for (TaskSnapshot task : tx.state().openTasks()) {
      for (String tableId : task.openTableIds()) {
        Collection<SubtaskRecord> open = task.openSubtasks(tableId);
        // The first is the oldest: if its config still holds, so does that of the others.
        SubtaskRecord first = open.iterator().next();
        if (Subtasks.whyConfigOutdated(tx.state(), first).isPresent()) {
          open.forEach(subtask -> transitions.dropIfOutdated(tx, subtask));
        } else if (BlockedTasks.isOver(tx.state(), first)) {
          transitions.endWait(tx, first);
        } else {
          minions
              .whyNoneRuns(task.type(), MinionTags.of(first))
              .map(reason -> new Lack(task.name(), reason))
              .ifPresent(
                  lack -> {
                    long sinceMs = sinceMsByLack.getOrDefault(lack, steadyMs);
                    lacks.put(lack, sinceMs);
                    abortIfWaitedTooLong(tx, open, lack.reason(), steadyMs - sinceMs);
                  });
        }
      }
    }
    sinceMsByLack = lacks;
    dropExpiredTasks(tx);
  }

  void endTerm() {
    sinceMsByLack.clear();
  }

  /** Work that no minion can run must not hold its inputs for ever. */
  private void abortIfWaitedTooLong(
      Transaction tx, Collection<SubtaskRecord> open, String lack, long waitedMs) {
    Setting timeout = transitions.limit(tx, Limit.TIMEOUT_MS, open.iterator().next());
    if (waitedMs > Math.max(timeout.value(), TaskPolicy.LEASE.toMillis())) {
      String reason =
          "%s, and none came within the %d ms that %s allows"
              .formatted(lack, timeout.value(), timeout.key());
      open.forEach(subtask -> Transitions.abort(tx, subtask, reason));
    }
  }

  private void dropExpiredTasks(Transaction tx) {
    CatalogState state = tx.state();
    TaskPolicy current = policy.in(state);
    endingByTask
        .entrySet()
        .removeIf(
            entry ->
                state
                    .findTask(entry.getKey())
                    .filter(task -> task.record().getCreatedMs() == entry.getValue().createdMs())
                    .isEmpty());
    for (TaskSnapshot task : state.tasks()) {
      if (task.isFinished()) {
        Ending ending =
            endingByTask.computeIfAbsent(
                task.name(),
                name ->
                    new Ending(
                        task.record().getCreatedMs(),
                        task.lastFinishMs(),
                        TaskState.of(state, task) == TaskState.COMPLETED));
        if (tx.now().toEpochMilli() - ending.finishMs() > current.keepMs(ending.completed())) {
          tx.dropTask(task.name());
        }
      }
    }
  }
}
