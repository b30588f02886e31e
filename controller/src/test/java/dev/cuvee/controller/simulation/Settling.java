package dev.cuvee.controller.simulation;

import com.google.common.collect.Sets;
import dev.cuvee.controller.queue.tasks.Subtasks;
import dev.cuvee.controller.queue.tasks.TaskOrder.Trigger;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.StoredRecord;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** After the last fault: all work must end, all rows be merged, and then nothing be written. */
final class Settling {
  private static final int MAX_ROUNDS = 200;

  private final Simulation simulation;
  private final Judge judge;
  private Node leader;

  Settling(Simulation simulation) {
    this.simulation = simulation;
    judge = simulation.judge;
  }

  void run() {
    simulation.world.trace.note("--- the faults stop");
    simulation.world.clocks.setRight();
    simulation.controllers.calmDown();
    while (!simulation.world.lateMessages.isEmpty()) {
      simulation.deliverLateMessage();
      simulation.controllers.keepALeader();
    }
    leader = simulation.controllers.leader().orElseThrow();
    if (judge.awaitsRestore()) {
      restore();
    }
    simulation.disasters.deleteSetAside();
    for (Table table : simulation.tables) {
      table.operator.stopExpiry(leader);
      table.operator.resume(leader);
      table.operator.liftQuarantine(leader);
      table.model.setExpires(false);
    }
    finishOpenTasks();

    simulation.pass(Duration.ofDays(2));
    simulation.tables.get(0).operator.schedule(leader, Trigger.MANUAL_TRIGGER);
    finishOpenTasks();
    simulation.tables.forEach(Settling::checkMerged);

    simulation.world.trace.note("--- all is merged");
    for (int round = 0; round < 3; round++) {
      idleDays();
    }
    simulation.tables.forEach(this::checkFilesTidy);
    checkRecordsTidy();

    simulation.world.trace.note("--- all is tidy");
    int changes = judge.changes();
    idleDays();
    if (judge.changes() != changes) {
      throw new Violation("The cluster goes on writing after it has settled");
    }
  }

  private void restore() {
    simulation.controllers.elect();
    leader = simulation.controllers.leader().orElseThrow();
    idleDays();
    simulation.disasters.restore(leader);
    if (judge.awaitsRestore()) {
      throw new Violation("The catalog cannot be restored");
    }
  }

  /** It has too little time to be saved by a time-out. */
  private void finishOpenTasks() {
    for (int round = 0; !leader.catalog.state().openTasks().isEmpty(); round++) {
      if (round == MAX_ROUNDS) {
        throw new Violation(
            "Tasks stay open: %s",
            leader.catalog.state().openTasks().stream()
                .flatMap(task -> task.openSubtasks().stream())
                .map(open -> Subtasks.name(open) + " is " + open.getState())
                .toList());
      }
      simulation.minions.forEach(SimulatedMinion::step);
      if (simulation.minions.stream().allMatch(SimulatedMinion::isIdle)) {
        simulation.pass(Duration.ofSeconds(10));
        leader.tick();
      }
      simulation.watchTasks(leader);
    }
  }

  private void idleDays() {
    simulation.pass(Duration.ofDays(4));
    leader.tick();
    simulation.tables.get(0).operator.schedule(leader, Trigger.CRON_TRIGGER);
    leader.runRetention();
  }

  private static void checkMerged(Table table) {
    Set<List<Long>> keys = new HashSet<>();
    for (SegmentRecord segment : table.judge.liveSegments()) {
      // Levels leave a compaction of rolled-up rows as it is, even beside late rows.
      boolean keepsLayout = segment.getCompaction().getIntact();
      for (Row row : table.shelf.folder.get(segment.getFile()).rows()) {
        if (!segment.getMerge().getLevel().equals(Visits.LAST_LEVEL)
            || row.timeMs() % Duration.ofDays(1).toMillis() != 0
            || !(keepsLayout || keys.add(List.of(row.timeMs(), (long) row.user())))) {
          throw new Violation(
              "%s, of level '%s', is not fully rolled up at %s",
              segment.getFile(), segment.getMerge().getLevel(), row);
        }
      }
    }
  }

  private void checkFilesTidy(Table table) {
    Set<String> live = files(table.judge.liveSegments());
    if (!live.equals(files(leader.catalog.table(table.name).liveSegments()))) {
      throw new Violation("The leader's memory differs from ZooKeeper");
    }
    Shelf shelf = table.shelf;
    if (!shelf.folder.keySet().equals(live) || !shelf.trash.isEmpty()) {
      throw new Violation(
          "Files are left over: %s, and %s in the trash",
          Sets.difference(shelf.folder.keySet(), live), shelf.trash.keySet());
    }
  }

  private void checkRecordsTidy() {
    for (StoredRecord record : judge.records()) {
      if (record.hasLineage() || record.hasTask() || record.hasSubtask()) {
        throw new Violation("A record is left over: %s", record);
      }
    }
  }

  private static Set<String> files(Collection<SegmentRecord> segments) {
    return segments.stream().map(SegmentRecord::getFile).collect(Collectors.toSet());
  }
}
