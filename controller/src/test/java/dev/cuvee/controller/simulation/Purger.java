package dev.cuvee.controller.simulation;

import dev.cuvee.controller.queue.tasks.Scheduled;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.queue.tasks.TaskState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A user who has one visitor's rows purged, and watches the task until it ends. */
final class Purger {
  static final String TYPE = "PurgeTask";

  private record Watched(String task, Model.Scope scope, boolean erases) {}

  private final Table table;
  private final World world;
  private final List<Watched> watched = new ArrayList<>();
  private final Map<String, Integer> userByTask = new HashMap<>();

  Purger(World world, Table table) {
    this.world = world;
    this.table = table;
  }

  int userOf(String task) {
    return userByTask.get(task);
  }

  void purge(Node node) {
    int user = world.below(Visits.USERS);
    boolean erases = world.chance(0.5);
    String name = "t" + world.nextId();
    Map<String, String> configs = Map.of("where", "visitor = " + user, "erase", "" + erases);
    Watched begun = new Watched("Task_" + TYPE + "_" + name, table.model.beginPurge(user), erases);
    userByTask.put(begun.task(), user);
    world.trace.note(
        "user purges visitor", user, "of", table, "as", name, "at", node, "erase:", erases);
    node.request(
        () -> {
          Scheduled scheduled =
              node.queue.schedule(TaskOrder.adHoc(TYPE, table.name, name, configs));
          if (scheduled.task().isEmpty()) {
            ended(begun, scheduled.errorsByTable().isEmpty() && scheduled.obstacles().isEmpty());
          }
        });
    watched.add(begun);
  }

  void watch(Node node) {

    for (Watched each : List.copyOf(watched)) {
      node.endOf(each.task()).ifPresent(state -> ended(each, state == TaskState.COMPLETED));
    }
  }

  private void ended(Watched each, boolean completed) {
    watched.remove(each);
    world.trace.note(each.task(), completed ? Event.PURGE_COMPLETED : "has failed");
    each.scope().close();
    long left = each.scope().stillVisible();
    if (completed && left != 0) {
      throw new Violation("A purge completed and left rows %s", Row.numbers(left));
    }
    if (completed && each.erases()) {
      world.trace.note(" ", Event.PURGE_ERASED);
      table.judge.erased(each.task(), each.scope().rows());
    }
  }
}
