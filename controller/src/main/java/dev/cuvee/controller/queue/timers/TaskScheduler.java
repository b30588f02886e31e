package dev.cuvee.controller.queue.timers;

import dev.cuvee.controller.queue.tasks.Scheduled;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.tasktype.TaskTypes;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Begins tasks by the clock: for all tables once a period, and for each by its own schedule. */
public final class TaskScheduler implements PeriodicTask {
  private static final Logger LOG = LoggerFactory.getLogger(TaskScheduler.class);

  /** One schedule of one table. An edit makes it another alarm, whose next firing is found anew. */
  private record Alarm(String table, String type, String schedule) {
    /** An invalid schedule never fires, and does not disturb the others. */
    Instant nextAfter(Instant time) {
      try {
        return CronSchedule.stored(table, type, schedule).get().nextAfter(time);
      } catch (RuntimeException e) {
        LOG.error("{} is not scheduled for {}: {}", type, table, e.getMessage());
        return Instant.MAX;
      }
    }
  }

  private final Catalog catalog;
  private final TaskQueue queue;
  private final TaskTypes types;
  private final SchedulerSettings settings;
  private final InstantSource clock;
  private final Map<Alarm, Instant> nextFiring = new HashMap<>();

  public TaskScheduler(
      Catalog catalog,
      TaskQueue queue,
      TaskTypes types,
      SchedulerSettings settings,
      InstantSource clock) {
    this.catalog = catalog;
    this.queue = queue;
    this.types = types;
    this.settings = settings;
    this.clock = clock;
  }

  @Override
  public String name() {
    return "PinotTaskManager";
  }

  @Override
  public Duration period() {
    return settings.period();
  }

  @Override
  public void runForAll() {
    types.names().forEach(type -> begin(type, Set.of()));
  }

  @Override
  public void runFor(String table) {
    types.names().forEach(type -> begin(type, Set.of(table)));
  }

  /**
   * Begins the tasks whose schedules have come due; call it several times a second. It reads the
   * configs each time, and so follows edits. Firings that were missed in a row count as one.
   */
  public synchronized void tick() {
    Set<Alarm> alarms = settings.followsSchedules() ? alarms() : Set.of();
    nextFiring.keySet().retainAll(alarms);
    Instant now = clock.instant();
    Map<String, Set<String>> dueTablesByType = new TreeMap<>();
    for (Alarm alarm : alarms) {
      if (!nextFiring.computeIfAbsent(alarm, added -> added.nextAfter(now)).isAfter(now)) {
        nextFiring.put(alarm, alarm.nextAfter(now));
        dueTablesByType.computeIfAbsent(alarm.type(), type -> new HashSet<>()).add(alarm.table());
      }
    }
    dueTablesByType.forEach(this::begin);
  }

  private Set<Alarm> alarms() {
    Set<Alarm> alarms = new HashSet<>();
    for (TableSnapshot table : catalog.state().tables()) {
      CronSchedule.textsByTaskType(table)
          .forEach((type, text) -> alarms.add(new Alarm(table.name(), type, text)));
    }
    alarms.removeIf(alarm -> !types.names().contains(alarm.type()));
    return alarms;
  }

  private void begin(String type, Set<String> tables) {
    if (!catalog.state().isStopped(type)) {
      Scheduled scheduled = queue.schedule(TaskOrder.timed(type, tables));
      scheduled.task().ifPresent(task -> LOG.info("Began {}", task));
      scheduled.obstacles().forEach(obstacle -> LOG.warn("{}", obstacle));
    }
  }
}
