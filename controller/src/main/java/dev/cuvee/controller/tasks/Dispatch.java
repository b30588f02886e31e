package dev.cuvee.controller.tasks;

import dev.cuvee.controller.catalog.TaskSnapshot;
import dev.cuvee.controller.catalog.Transaction;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Fills the free slots with waiting subtasks, oldest task first, within one transaction. */
final class Dispatch {
  record Grant(MinionSession minion, AttemptId attempt) {}

  private final Transaction tx;
  private final Transitions transitions;
  private final Map<MinionSession, Integer> freeSlots = new LinkedHashMap<>();
  private final List<Grant> grants = new ArrayList<>();

  Dispatch(Transaction tx, Transitions transitions, Collection<MinionSession> minions) {
    this.tx = tx;
    this.transitions = transitions;
    for (MinionSession minion : minions) {
      int free = minion.hello.getSlots();
      for (AttemptId attempt : minion.attempts) {
        free -= Subtasks.heldBy(tx.state(), attempt).isPresent() ? 1 : 0;
      }
      if (free > 0) {
        freeSlots.put(minion, free);
      }
    }
  }

  List<Grant> run() {
    List<TaskSnapshot> tasks = new ArrayList<>(tx.state().openTasks());
    tasks.sort(Comparator.comparingLong(task -> task.record().getCreatedMs()));
    for (TaskSnapshot task : tasks) {
      boolean plannedAgain;
      do {
        plannedAgain = grantFrom(tx.state().task(task.name()));
      } while (plannedAgain);
    }
    return grants;
  }

  /** Returns whether it dropped an outdated subtask, which may have added new ones to the task. */
  private boolean grantFrom(TaskSnapshot task) {
    boolean dropped = false;
    for (SubtaskRecord subtask : task.openSubtasks()) {
      if (subtask.getState() != State.WAITING
          || subtask.getNotBeforeMs() > tx.now().toEpochMilli()) {
        continue;
      }
      MinionSession minion = idlest(task.type(), subtask).orElse(null);
      if (minion == null) {
        break;
      }
      if (transitions.dropIfOutdated(tx, subtask)) {
        dropped = true;
      } else {
        grants.add(new Grant(minion, transitions.grant(tx, subtask, minion.hello)));
        freeSlots.computeIfPresent(minion, (key, free) -> free > 1 ? free - 1 : null);
      }
    }
    return dropped;
  }

  /** A retry prefers any minion to the one that just failed. */
  private Optional<MinionSession> idlest(String taskType, SubtaskRecord subtask) {
    return freeSlots.keySet().stream()
        .filter(minion -> minion.hello.getTaskTypesList().contains(taskType))
        .max(
            Comparator.comparing(
                    (MinionSession minion) ->
                        !minion.hello.getSession().equals(subtask.getMinionSession()))
                .thenComparing(minion -> freeSlots.getOrDefault(minion, 0)));
  }
}
