package dev.cuvee.controller.simulation;

import dev.cuvee.controller.queue.tasks.TaskState;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.format.time.Interval;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A user who submits Druid compactions, and watches each until it ends. */
final class Compactor {
  private record Shape(String segments, String rounding, boolean rollup) {}

  private record Watched(Shape shape, Model.Scope scope) {}

  private final World world;
  private final Table table;
  private final Map<String, Watched> watchedByTask = new LinkedHashMap<>();
  private final Map<String, Shape> shapeByTask = new HashMap<>();
  private final Map<Shape, Long> compactedRows = new HashMap<>();

  Compactor(World world, Table table) {
    this.world = world;
    this.table = table;
  }

  /** Takes a whole day, or its first half hour, which cuts the segments that go beyond it. */
  void compact(Node node) {
    Interval day = Visits.drawDay(world);
    boolean wholeDay = world.chance(0.7);
    Interval interval =
        wholeDay
            ? day
            : new Interval(day.startMs(), day.startMs() + Duration.ofMinutes(30).toMillis());
    String segments = wholeDay ? world.pick(List.of("day", "hour")) : "thirty_minute";
    Shape shape = new Shape(segments, world.pick(List.of("none", segments)), world.chance(0.5));
    String id = "t" + world.nextId();
    String spec =
        """
        {"type": "compact", "id": "%s", "dataSource": "%s", "interval": "%s",
         "granularitySpec": {"segmentGranularity": "%s", "queryGranularity": "%s", "rollup": %s}}
        """
            .formatted(
                id, table.name, interval, shape.segments(), shape.rounding(), shape.rollup());
    world.trace.note("user compacts", table, interval, shape, "as", id, "at", node);
    String task = Compactions.taskName(id);
    shapeByTask.put(task, shape);
    // Rounding moves rows into and out of a half hour, but never out of their day.
    Model.Scope scope = table.model.beginScope(row -> wholeDay && row.isIn(day));
    node.request(() -> new Compactions(node.catalog, node.queue).submit(spec));
    watchedByTask.put(task, new Watched(shape, scope));
  }

  /** A minion has compacted these rows for the task. */
  void sawRows(String task, long rows) {
    compactedRows.merge(shapeByTask.get(task), rows, (a, b) -> a | b);
  }

  void watch(Node node) {
    for (String task : List.copyOf(watchedByTask.keySet())) {
      node.endOf(task).ifPresent(state -> ended(task, state));
    }
  }

  private void ended(String task, TaskState state) {
    Watched watched = watchedByTask.remove(task);
    if (watched == null) {
      return; // A step in the middle of this one has seen the end.
    }
    watched.scope().close();
    world.trace.note(task, state == TaskState.COMPLETED ? Event.COMPACTION_COMPLETED : state);
    long missed = watched.scope().stillVisible() & ~compactedRows.getOrDefault(watched.shape(), 0L);
    if (state == TaskState.COMPLETED && missed != 0) {
      throw new Violation("%s completed and passed over rows %s", task, Row.numbers(missed));
    }
  }
}
