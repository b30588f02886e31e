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
  /** What is kept of a finished task, so that each tick need not read its subtasks again. */
  private record FinishedTask(long createdMs, long finishMs, boolean completed) {}

  /** A task that no connected minion can run, and why. */
  private record Stall(String task, String reason) {}

  private final Transitions transitions;
  private final TaskPolicy policy;
  private final Minions minions;
  private final InstantSource steadyClock;
  private Map<Stall, Long> stalledSinceMs = new HashMap<>();
  private final Map<String, FinishedTask> finishedByName = new HashMap<>();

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
    Map<Stall, Long> stalls = new HashMap<>();
    for (TaskSnapshot task : tx.state().openTasks()) {
      for (String tableId : task.openTableIds()) {
        Collection<SubtaskRecord> open = task.openSubtasks(tableId);
        // The first is the oldest: if its config still holds, so does that of the others.
        SubtaskRecord first = open.iterator().next();
        if (Subtasks.whyConfigOutdated(tx.state(), first).isPresent()) {
          open.forEach(subtask -> transitions.dropIfOutdated(tx, subtask));
        } else if (BlockedTasks.isReleased(tx.state(), first)) {
          transitions.endPlaceholder(tx, first);
        } else {
          minions
              .whyNoneRuns(task.type(), MinionTags.of(first))
              .map(reason -> new Stall(task.name(), reason))
              .ifPresent(
                  stall -> {
                    long sinceMs = stalledSinceMs.getOrDefault(stall, steadyMs);
                    stalls.put(stall, sinceMs);
                    abortIfWaitedTooLong(tx, open, stall.reason(), steadyMs - sinceMs);
                  });
        }
      }
    }
    stalledSinceMs = stalls;
    dropExpiredTasks(tx);
  }

  void endTerm() {
    stalledSinceMs.clear();
  }

  /** Work that no minion can run must not hold its inputs for ever. */
  private void abortIfWaitedTooLong(
      Transaction tx, Collection<SubtaskRecord> open, String whyNoMinion, long waitedMs) {
    Setting timeout = transitions.limit(tx, Limit.TIMEOUT_MS, open.iterator().next());
    if (waitedMs > Math.max(timeout.value(), TaskPolicy.LEASE.toMillis())) {
      String reason =
          "%s, and none came within the %d ms that %s allows"
              .formatted(whyNoMinion, timeout.value(), timeout.key());
      open.forEach(subtask -> Transitions.abort(tx, subtask, reason));
    }
  }

  private void dropExpiredTasks(Transaction tx) {
    CatalogState state = tx.state();
    TaskPolicy current = policy.in(state);
    finishedByName
        .entrySet()
        .removeIf(
            entry ->
                state
                    .findTask(entry.getKey())
                    .filter(task -> task.record().getCreatedMs() == entry.getValue().createdMs())
                    .isEmpty());
    for (TaskSnapshot task : state.tasks()) {
      if (task.isFinished()) {
        FinishedTask finished =
            finishedByName.computeIfAbsent(
                task.name(),
                name ->
                    new FinishedTask(
                        task.record().getCreatedMs(),
                        task.lastFinishMs(),
                        TaskState.of(state, task) == TaskState.COMPLETED));
        if (tx.now().toEpochMilli() - finished.finishMs() > current.keepMs(finished.completed())) {
          tx.dropTask(task.name());
        }
      }
    }
  }
}
