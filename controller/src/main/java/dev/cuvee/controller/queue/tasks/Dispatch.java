package dev.cuvee.controller.queue.tasks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.cuvee.controller.queue.tasks.TaskPolicy.Limit;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Fills the free slots with waiting subtasks, within one transaction. Each slot goes to the table
 * with the fewest running subtasks and, among equals, to the one whose last turn is longest ago.
 * Within a table the oldest task comes first.
 */
final class Dispatch {
  record Grant(MinionSession minion, AttemptId attempt) {}

  /** The open subtasks that one task has for one table. They all need the same kind of minion. */
  private record Batch(String type, Iterator<SubtaskRecord> subtasks) {}

  /** One table's batches, oldest task first. */
  private record Lane(String tableId, Deque<Batch> batches) {}

  private final Transaction tx;
  private final Transitions transitions;
  private final TaskPolicy policy;
  private final Map<String, Long> lastTurnByTableId;
  private final Multiset<String> runningByTableId = HashMultiset.create();

  /** The types of the subtasks on each minion that has a free slot. */
  private final Map<MinionSession, Multiset<String>> runningTypes = new LinkedHashMap<>();

  private final List<Grant> grants = new ArrayList<>();
  private long turn;

  /** Brings {@code lastTurnByTableId} up to date, for the next dispatch. */
  Dispatch(
      Transaction tx,
      Transitions transitions,
      TaskPolicy policy,
      Minions minions,
      Map<String, Long> lastTurnByTableId) {
    this.tx = tx;
    this.transitions = transitions;
    this.policy = policy.in(tx.state());
    this.lastTurnByTableId = lastTurnByTableId;
    turn = lastTurnByTableId.values().stream().mapToLong(Long::longValue).max().orElse(0);
    for (MinionSession minion : minions.sessions) {
      Multiset<String> types = HashMultiset.create();
      for (AttemptId attempt : minion.attempts) {
        Subtasks.heldBy(tx.state(), attempt)
            .ifPresent(
                subtask -> {
                  types.add(Subtasks.type(tx.state(), subtask));
                  runningByTableId.add(subtask.getTableId());
                });
      }
      if (!minion.isDraining() && types.size() < minion.hello.getSlots()) {
        runningTypes.put(minion, types);
      }
    }
  }

  List<Grant> run() {
    boolean mayHaveMore = true;
    while (mayHaveMore && !runningTypes.isEmpty()) {
      mayHaveMore = takeTurns();
    }
    return grants;
  }

  /** Returns whether it dropped an outdated subtask, which may have added new ones. */
  private boolean takeTurns() {
    boolean dropped = false;
    Queue<Lane> lanes = lanes();
    while (!lanes.isEmpty() && !runningTypes.isEmpty()) {
      Lane lane = lanes.remove();
      Batch batch = lane.batches().getFirst();
      SubtaskRecord subtask = nextDue(batch);
      MinionSession minion = subtask == null ? null : chooseMinion(batch.type(), subtask);
      if (subtask == null || minion == null) {
        lane.batches().removeFirst();
      } else if (transitions.dropIfOutdated(tx, subtask)) {
        dropped = true;
      } else {
        grant(minion, batch.type(), subtask);
      }
      if (!lane.batches().isEmpty()) {
        lanes.add(lane);
      }
    }
    return dropped;
  }

  private Queue<Lane> lanes() {
    Map<String, Lane> byTableId = new LinkedHashMap<>();
    for (TaskSnapshot task :
        tx.state().openTasks().stream().sorted(TaskSnapshot.OLDEST_FIRST).toList()) {
      if (!tx.state().isStopped(task.type())) {
        for (String tableId : task.openTableIds()) {
          byTableId
              .computeIfAbsent(tableId, id -> new Lane(id, new ArrayDeque<>()))
              .batches()
              .add(new Batch(task.type(), task.openSubtasks(tableId).iterator()));
        }
      }
    }
    lastTurnByTableId.keySet().retainAll(byTableId.keySet());
    Queue<Lane> lanes =
        new PriorityQueue<>(
            Comparator.comparingInt((Lane lane) -> runningByTableId.count(lane.tableId()))
                .thenComparingLong(lane -> lastTurnByTableId.getOrDefault(lane.tableId(), 0L)));
    lanes.addAll(byTableId.values());
    return lanes;
  }

  private @Nullable SubtaskRecord nextDue(Batch batch) {
    while (batch.subtasks().hasNext()) {
      SubtaskRecord subtask = batch.subtasks().next();
      if (subtask.getState() == State.WAITING && TaskPolicy.isDue(subtask, tx.now())) {
        return subtask;
      }
    }
    return null;
  }

  /** Prefers another minion than last time, then one with few other parts, then the idlest. */
  private @Nullable MinionSession chooseMinion(String type, SubtaskRecord subtask) {
    String tag = MinionTags.of(subtask);
    Multiset<String> partsBySession = HashMultiset.create();
    Subtasks.parts(tx.state(), subtask).stream()
        .filter(part -> part.getState() == State.RUNNING)
        .forEach(part -> partsBySession.add(part.getMinionSession()));
    long perMinion = policy.limit(Limit.PER_MINION, type, tag).value();
    return runningTypes.keySet().stream()
        .filter(minion -> minion.runs(type, tag) && running(minion).count(type) < perMinion)
        .max(
            Comparator.comparing(
                    (MinionSession minion) ->
                        !minion.hello.getSession().equals(subtask.getMinionSession()))
                .thenComparing(minion -> -partsBySession.count(minion.hello.getSession()))
                .thenComparing(this::freeSlots))
        .orElse(null);
  }

  private void grant(MinionSession minion, String type, SubtaskRecord subtask) {
    grants.add(new Grant(minion, transitions.grant(tx, subtask, minion.hello)));
    runningByTableId.add(subtask.getTableId());
    lastTurnByTableId.put(subtask.getTableId(), ++turn);
    running(minion).add(type);
    if (freeSlots(minion) == 0) {
      runningTypes.remove(minion);
    }
  }

  private int freeSlots(MinionSession minion) {
    return minion.hello.getSlots() - running(minion).size();
  }

  private Multiset<String> running(MinionSession minion) {
    return requireNonNull(runningTypes.get(minion));
  }
}
