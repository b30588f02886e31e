package dev.cuvee.controller.tasks;

import dev.cuvee.controller.catalog.Catalog;
import dev.cuvee.controller.catalog.NotLeaderException;
import dev.cuvee.controller.catalog.TaskSnapshot;
import dev.cuvee.proto.SubtaskRecord.State;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Locale;
import java.util.stream.Stream;

/** Gauges of the queue. They are computed when read, and are zero unless this controller leads. */
public final class TaskMeters implements MeterBinder {
  private final Catalog catalog;
  private final TaskQueue queue;
  private final TaskTypes types;

  public TaskMeters(Catalog catalog, TaskQueue queue, TaskTypes types) {
    this.catalog = catalog;
    this.queue = queue;
    this.types = types;
  }

  @Override
  public void bindTo(MeterRegistry meters) {
    Gauge.builder("cuvee.leader", () -> catalog.isOpen() ? 1 : 0).register(meters);
    Gauge.builder("cuvee.minions.online", () -> queue.minions().sessions.size()).register(meters);
    Gauge.builder("cuvee.segments.quarantined", this::quarantined).register(meters);
    for (String type : types.names()) {
      Gauge.builder("cuvee.tasks.open", () -> tasks(type).filter(t -> !t.isFinished()).count())
          .tag("type", type)
          .register(meters);
      for (State state : State.values()) {
        if (state != State.UNRECOGNIZED) {
          Gauge.builder("cuvee.subtasks", () -> subtasks(type, state))
              .tags("type", type, "state", state.name().toLowerCase(Locale.ROOT))
              .register(meters);
        }
      }
    }
  }

  private long quarantined() {
    try {
      return catalog.state().tables().stream().mapToLong(table -> table.quarantined().size()).sum();
    } catch (NotLeaderException e) {
      return 0;
    }
  }

  private long subtasks(String type, State state) {
    return tasks(type)
        .flatMap(task -> task.subtasks().stream())
        .filter(subtask -> subtask.getState() == state)
        .count();
  }

  private Stream<TaskSnapshot> tasks(String type) {
    try {
      return catalog.state().tasks(type).stream();
    } catch (NotLeaderException e) {
      return Stream.empty();
    }
  }
}
