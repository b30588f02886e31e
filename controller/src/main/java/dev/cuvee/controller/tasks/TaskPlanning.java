package dev.cuvee.controller.tasks;

import dev.cuvee.controller.catalog.CatalogState;
import dev.cuvee.controller.catalog.Replacement;
import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.catalog.TaskSnapshot;
import dev.cuvee.controller.catalog.Transaction;
import dev.cuvee.controller.tasks.TaskGenerator.Plan;
import dev.cuvee.controller.tasks.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasks.TaskGenerator.Request;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import dev.cuvee.proto.TaskRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks generators for work and adds it to tasks, so that no segment is claimed twice. */
final class TaskPlanning {
  private static final Logger LOG = LoggerFactory.getLogger(TaskPlanning.class);

  private final TaskTypes types;

  TaskPlanning(TaskTypes types) {
    this.types = types;
  }

  /** Begins a task, if any of the tables has work. One table's error does not stop the others. */
  Scheduled begin(Transaction tx, String type, List<TableSnapshot> tables, String triggeredBy) {
    long nowMs = tx.now().toEpochMilli();
    TaskRecord task =
        TaskRecord.newBuilder()
            .setName("Task_%s_%s_%d".formatted(type, UUID.randomUUID(), nowMs))
            .setType(type)
            .setTriggeredBy(triggeredBy)
            .setCreatedMs(nowMs)
            .build();
    Map<String, String> errors = new TreeMap<>();
    for (TableSnapshot table : tables) {
      if (types.generator(type).isEnabled(table)) {
        tx.trackWatermarks(table.name(), type);
        extend(tx, task, table).ifPresent(error -> errors.put(table.nameWithType(), error));
      }
    }
    return new Scheduled(tx.state().findTask(task.getName()).map(TaskSnapshot::name), errors);
  }

  /**
   * Adds what has become possible now that a subtask has ended. While the table has subtasks that
   * were never started, the minions have work enough, and the last of those will ask in its turn.
   */
  void followUp(Transaction tx, SubtaskRecord ended) {
    TaskSnapshot task = tx.state().task(ended.getTask());
    if (task.openSubtasks().stream()
        .anyMatch(s -> s.getAttempt() == 0 && s.getTableId().equals(ended.getTableId()))) {
      return;
    }
    Optional<TableSnapshot> table = Subtasks.table(tx.state(), ended);
    Optional<String> error =
        table.isPresent()
            ? extend(tx, task.record(), table.get())
            : Optional.of("The table was deleted");
    if (error.isPresent()) {
      String tableName = TableNames.typed(ended.getTable());
      tx.putTask(task.record().toBuilder().putPlanningErrors(tableName, error.get()).build());
    }
  }

  /** Returns the reason if the generator failed, in which case nothing was added. */
  private Optional<String> extend(Transaction tx, TaskRecord task, TableSnapshot table) {
    Plan plan;
    try {
      TaskGenerator generator = types.generator(task.getType());
      if (!generator.isEnabled(table)) {
        return Optional.of("The table's config no longer has " + task.getType());
      }
      Request request = request(tx.state(), task, table, tx.now());
      plan = generator.plan(request);
      checkInputsAreFree(plan, request);
    } catch (RuntimeException e) {
      LOG.error("Could not plan {} for {}", task.getType(), table.name(), e);
      return Optional.of(Failures.describe(e));
    }
    plan.notes().forEach(note -> LOG.debug("{} for {}: {}", task.getType(), table.name(), note));
    for (PlannedSubtask planned : plan.subtasks()) {
      if (tx.state().findTask(task.getName()).isEmpty()) {
        tx.putTask(task);
      }
      tx.putSubtask(
          SubtaskRecord.newBuilder()
              .setTask(task.getName())
              .setIndex(tx.state().task(task.getName()).subtasks().size())
              .setTable(table.name())
              .setTableId(table.id())
              .setConfigVersion(table.configVersion())
              .addAllInputs(Replacement.refs(planned.inputs()))
              .setPayload(planned.payload())
              .putAllConfigs(planned.configs())
              .build());
    }
    return Optional.empty();
  }

  private static Request request(
      CatalogState state, TaskRecord task, TableSnapshot table, Instant now) {
    List<SubtaskRecord> claimants = new ArrayList<>();
    List<PlannedSubtask> open = new ArrayList<>();
    for (TaskSnapshot other : state.openTasks()) {
      for (SubtaskRecord subtask : other.openSubtasks()) {
        if (subtask.getTableId().equals(table.id())) {
          claimants.add(subtask);
          if (other.type().equals(task.getType())) {
            open.add(Subtasks.plan(table, subtask));
          }
        }
      }
    }
    state.findTask(task.getName()).stream()
        .flatMap(own -> own.subtasks().stream())
        .filter(subtask -> subtask.getState() == State.TASK_ERROR)
        .forEach(claimants::add);
    Set<String> claimed = new HashSet<>();
    claimants.forEach(s -> s.getInputsList().forEach(input -> claimed.add(input.getFile())));
    return new Request(table, claimed, open, now, Instant.ofEpochMilli(task.getCreatedMs()));
  }

  private static void checkInputsAreFree(Plan plan, Request request) {
    Set<String> taken = new HashSet<>(request.claimedFiles());
    for (PlannedSubtask subtask : plan.subtasks()) {
      for (SegmentRecord input : subtask.inputs()) {
        if (!request.table().isLive(input.getFile()) || !taken.add(input.getFile())) {
          throw new IllegalStateException(
              "The generator chose segment %s, which is not free".formatted(input.getName()));
        }
      }
    }
  }
}
