package dev.cuvee.controller.simulation;

import dev.cuvee.controller.catalog.CatalogState;
import dev.cuvee.controller.catalog.TaskSnapshot;
import dev.cuvee.controller.tasks.Scheduled;
import dev.cuvee.controller.tasks.TaskOrder;
import dev.cuvee.controller.tasks.TaskState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A user who has one visitor's rows purged, and watches the task until it ends. */
final class Purger {
  private static final String TYPE = "PurgeTask";

  private record Watched(String task, Model.Purge purge, boolean erases) {}

  private final Simulation simulation;
  private final World world;
  private final List<Watched> watched = new ArrayList<>();
  private final Map<String, Integer> userByTask = new HashMap<>();

  Purger(Simulation simulation) {
    this.simulation = simulation;
    world = simulation.world;
  }

  /** Empty unless the task is a purge. */
  Optional<Integer> userOf(String task) {
    return Optional.ofNullable(userByTask.get(task));
  }

  void purge(Node node) {
    int user = world.below(Visits.USERS);
    boolean erases = world.chance(0.5);
    String name = "t" + world.nextId();
    Map<String, String> configs = Map.of("where", "visitor = " + user, "erase", "" + erases);
    Watched begun =
        new Watched("Task_" + TYPE + "_" + name, simulation.model.beginPurge(user), erases);
    userByTask.put(begun.task(), user);
    world.trace.note("user purges visitor", user, "as", name, "at", node, "erase:", erases);
    node.call(
        () -> {
          Scheduled scheduled =
              node.queue.schedule(TaskOrder.adHoc(TYPE, Visits.TABLE, name, configs));
          if (scheduled.task().isEmpty()) {
            ended(begun, scheduled.errorsByTable().isEmpty() && scheduled.obstacles().isEmpty());
          }
        });
    watched.add(begun);
  }

  void watch(Node node) {
    CatalogState state = node.catalog.state();
    for (Watched each : List.copyOf(watched)) {
      state
          .findTask(each.task())
          .filter(TaskSnapshot::isFinished)
          .ifPresent(task -> ended(each, TaskState.of(state, task) == TaskState.COMPLETED));
    }
  }

  private void ended(Watched each, boolean completed) {
    watched.remove(each);
    world.trace.note(each.task(), completed ? Event.PURGE_COMPLETED : "has failed");
    each.purge().end(completed);
    if (completed && each.erases()) {
      world.trace.note(" ", Event.PURGE_ERASED);
      simulation.judge.erased(each.purge().doomed());
    }
  }
}
