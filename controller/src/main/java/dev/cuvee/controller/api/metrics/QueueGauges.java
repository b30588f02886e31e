package dev.cuvee.controller.api.metrics;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Longs;
import dev.cuvee.controller.api.metrics.Gauges.Family;
import dev.cuvee.controller.queue.tasks.MinionTags;
import dev.cuvee.controller.queue.tasks.Minions;
import dev.cuvee.controller.queue.tasks.Minions.Capacity;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The work that waits and runs, and the slots that there are for it. */
record QueueGauges(Minions minions, TaskTypes types) {
  /** The subtasks that need the same kind of minion. */
  private record Lane(String type, String tag) {}

  void addTo(Gauges gauges, CatalogState state, Instant now) {
    List<Capacity> connected = minions.capacities();
    Load load = new Load(state, now.toEpochMilli());
    // An idle tag shows zeros, since an autoscaler takes a missing series for an error.
    Set<String> tags = new HashSet<>(load.tags);
    tags.add(MinionTags.UNTAGGED);
    connected.forEach(minion -> tags.addAll(minion.tags()));

    gauges.add("cuvee_minions_online", "Connected minions").set(connected.size());
    addTasks(gauges, state);
    addLanes(gauges, load, tags);
    addSlots(gauges, load, tags, connected);
  }

  private void addTasks(Gauges gauges, CatalogState state) {
    Family stopped = gauges.add("cuvee_queue_stopped", "1 while an operator has stopped the queue");
    Family open = gauges.add("cuvee_tasks_open", "Unfinished tasks");
    Family subtasks = gauges.add("cuvee_subtasks", "Subtasks of the listed tasks");
    for (String type : types.names()) {
      List<TaskSnapshot> tasks = state.tasks(type);
      stopped.set(state.isStopped(type) ? 1 : 0, "type", type);
      open.set(tasks.stream().filter(task -> !task.isFinished()).count(), "type", type);
      Multiset<State> states = EnumMultiset.create(State.class);
      tasks.forEach(task -> task.subtasks().forEach(subtask -> states.add(subtask.getState())));
      for (State each : EnumSet.complementOf(EnumSet.of(State.UNRECOGNIZED))) {
        subtasks.set(
            states.count(each), "type", type, "state", each.name().toLowerCase(Locale.ROOT));
      }
    }
  }

  private void addLanes(Gauges gauges, Load load, Set<String> tags) {
    Family depth = gauges.add("cuvee_queue_depth", "Subtasks that wait only for a slot");
    Family age = gauges.add("cuvee_queue_age_seconds", "The longest wait among them");
    Family running = gauges.add("cuvee_queue_running", "Subtasks that a minion is working on");
    for (String type : types.names()) {
      for (String tag : tags) {
        Lane lane = new Lane(type, tag);
        depth.set(load.ready.count(lane), "type", type, "tag", tag);
        age.set(load.longestWaitMs.getOrDefault(lane, 0L) / 1000, "type", type, "tag", tag);
        running.set(load.running.count(lane), "type", type, "tag", tag);
      }
    }
  }

  private static void addSlots(
      Gauges gauges, Load load, Set<String> tags, List<Capacity> connected) {
    Multiset<String> used = HashMultiset.create();
    Multiset<String> free = HashMultiset.create();
    for (Capacity minion : connected) {
      int busy = load.runningBySession.count(minion.session());
      for (String tag : Set.copyOf(minion.tags())) {
        used.add(tag, busy);
        free.add(tag, Math.max(0, minion.slots() - busy));
      }
    }
    Family slots = gauges.add("cuvee_slots", "Slots of the connected minions that have the tag");
    for (String tag : tags) {
      slots.set(used.count(tag), "tag", tag, "state", "used");
      slots.set(free.count(tag), "tag", tag, "state", "free");
    }
  }

  /** One pass over the open subtasks. */
  private static final class Load {
    final Set<String> tags = new HashSet<>();
    final Multiset<Lane> ready = HashMultiset.create();
    final Multiset<Lane> running = HashMultiset.create();
    final Multiset<String> runningBySession = HashMultiset.create();
    final Map<Lane, Long> longestWaitMs = new HashMap<>();

    Load(CatalogState state, long nowMs) {
      for (TaskSnapshot task : state.openTasks()) {
        boolean stopped = state.isStopped(task.type());
        for (SubtaskRecord subtask : task.openSubtasks()) {
          Lane lane = new Lane(task.type(), MinionTags.of(subtask));
          tags.add(lane.tag());
          if (subtask.getState() == State.RUNNING) {
            running.add(lane);
            runningBySession.add(subtask.getMinionSession());
          } else if (subtask.getState() == State.WAITING
              && subtask.getNotBeforeMs() <= nowMs
              && !stopped) {
            long readyMs =
                Longs.max(
                    subtask.getTaskCreatedMs(), subtask.getQueuedMs(), subtask.getNotBeforeMs());
            ready.add(lane);
            longestWaitMs.merge(lane, Math.max(0, nowMs - readyMs), Math::max);
          }
        }
      }
    }
  }
}
