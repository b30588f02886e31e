package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.queue.tasks.TaskOrder.Trigger;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.HeadWriter;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.Plan;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Request;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.controller.tasktype.WithheldSegments;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.TaskRecord;
import dev.cuvee.proto.client.LogContext;
import dev.cuvee.proto.client.WorkVersion;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks generators for work and adds it to tasks, so that no segment is claimed twice. */
final class TaskPlanning {
  private static final Logger LOG = LoggerFactory.getLogger(TaskPlanning.class);
  private static final int LARGE_TABLE_SEGMENTS = 10_000;

  /** Why a plan fell short: segments that are out of reach, or else a fault. */
  private record Setback(String reason, boolean isObstacle) {
    static Optional<Setback> fault(String reason) {
      return Optional.of(new Setback(reason, false));
    }
  }

  private final TaskTypes types;
  private final Minions minions;
  private final PlanningHistory history;

  TaskPlanning(TaskTypes types, Minions minions, PlanningHistory history) {
    this.types = types;
    this.minions = minions;
    this.history = history;
  }

  /**
   * Begins a task, if any of the tables has work. One table's error does not stop the others. A
   * table whose tag no minion has is left out, as the tag may be misspelt; untagged work waits.
   */
  Scheduled begin(Transaction tx, TaskOrder order) {
    String type = order.type();
    List<TableSnapshot> tables = tablesOf(order, tx.state());
    TaskRecord task = order.toRecord(tx.state(), tables, tx.now());
    if (tx.state().findTask(task.getName()).isPresent()) {
      throw new ConflictException("Task %s already exists".formatted(task.getName()));
    }
    if (tx.state().isStopped(type)) {
      String obstacle =
          "The queue of %1$s is stopped; PUT /tasks/%1$s/resume starts it".formatted(type);
      return new Scheduled(Optional.empty(), Map.of(), List.of(obstacle));
    }
    history.forgetDeletedTables(tx.state());
    Map<String, String> errors = new TreeMap<>();
    Set<String> blocked = new TreeSet<>();
    List<String> obstacles = new ArrayList<>();
    for (TableSnapshot table : tables) {
      String tag = MinionTags.of(task, table);
      Optional<String> lack = minions.whyNoneRuns(type, tag);
      boolean refused = lack.isPresent() && !tag.equals(MinionTags.UNTAGGED);
      Optional<Setback> setback = refused ? Optional.empty() : planFirst(tx, task, table);
      Optional<String> error = refused ? lack : setback.map(Setback::reason);
      history.add(table, type, new PlanningHistory.Run(tx.now(), error.orElse("")));
      setback.ifPresent(found -> errors.put(table.nameWithType(), found.reason()));
      setback.filter(Setback::isObstacle).ifPresent(found -> blocked.add(table.nameWithType()));
      if (refused
          || tx.state()
              .findTask(task.getName())
              .filter(begun -> begun.openTableIds().contains(table.id()))
              .isPresent()) {
        lack.ifPresent(reason -> obstacles.add(table.nameWithType() + ": " + reason));
      }
    }
    Optional<String> begun = tx.state().findTask(task.getName()).map(TaskSnapshot::name);
    if (begun.isPresent() && !errors.isEmpty()) {
      tx.putTask(task.toBuilder().putAllPlanningErrors(errors).build());
    }
    if (begun.isEmpty()) {
      blocked.forEach(table -> obstacles.add(table + ": " + errors.remove(table)));
    }
    return new Scheduled(begun, errors, obstacles);
  }

  /** What a timed run would find now. It changes nothing, and needs no lock. */
  TimedRunForecast outlook(CatalogState state, String type, TableSnapshot table, Instant now) {
    TaskRecord task = TaskOrder.timed(type, Set.of()).toRecord(state, List.of(table), now);
    List<SubtaskRecord> parked = parked(state, type, table);
    try {
      Plan plan = types.generator(type).plan(request(state, task, table, now));
      return new TimedRunForecast(plan.subtasks().size(), plan.notes(), parked);
    } catch (RuntimeException | LinkageError e) {
      return new TimedRunForecast(0, List.of("Planning fails: " + FailureText.describe(e)), parked);
    }
  }

  /** The failed subtasks of one type that a timed run passes over. */
  static List<SubtaskRecord> parked(CatalogState state, String type, TableSnapshot table) {
    TaskRecord timed =
        TaskRecord.newBuilder().setType(type).setTriggeredBy(Trigger.CRON_TRIGGER.name()).build();
    return parked(state, timed, table);
  }

  private List<TableSnapshot> tablesOf(TaskOrder order, CatalogState state) {
    TaskGenerator generator = types.generator(order.type());
    return state.tables().stream()
        .filter(
            table ->
                order.tables().isEmpty()
                    ? table.hasUsableConfig()
                    : order.tables().contains(table.name()))
        .filter(table -> order.trigger() == Trigger.ADHOC_TRIGGER || generator.isEnabled(table))
        .toList();
  }

  Request request(CatalogState state, TaskOrder order, TableSnapshot table, Instant now) {
    return request(state, order.toRecord(state, List.of(table), now), table, now);
  }

  private Optional<Setback> planFirst(Transaction tx, TaskRecord task, TableSnapshot table) {
    new HeadWriter(tx, table.name()).trackWatermarks(task.getType());
    return extend(tx, task, table, /* mayRefuse= */ Trigger.ADHOC_TRIGGER.began(task));
  }

  /**
   * Adds what has become possible now that a subtask has ended. While the table has subtasks that
   * were never started, the minions have work enough, and the last of those will ask in its turn.
   */
  void followUp(Transaction tx, SubtaskRecord ended) {
    TaskSnapshot task = tx.state().task(ended.getTask());
    if (task.openSubtasks(ended.getTableId()).stream().anyMatch(s -> s.getAttempt() == 0)) {
      return;
    }
    Optional<TableSnapshot> table = Subtasks.table(tx.state(), ended);
    if (table.isPresent() && leavesPlanningToLater(task, table.get())) {
      return;
    }
    Optional<String> error =
        table.isPresent()
            ? extend(tx, task.record(), table.get(), /* mayRefuse= */ false).map(Setback::reason)
            : Optional.of("The table was deleted");
    if (error.isPresent()) {
      String tableName = TableNames.typed(ended.getTable());
      tx.putTask(task.record().toBuilder().putPlanningErrors(tableName, error.get()).build());
    }
  }

  /** A plan reads the whole table, so a large one is planned only as its open subtasks halve. */
  private static boolean leavesPlanningToLater(TaskSnapshot task, TableSnapshot table) {
    return table.liveSegments().size() > LARGE_TABLE_SEGMENTS
        && Integer.bitCount(task.openSubtasks(table.id()).size()) > 1;
  }

  /**
   * Returns the reason if the generator failed, in which case nothing was added.
   *
   * @param mayRefuse whether a caller is waiting to be told of its own mistake
   */
  private Optional<Setback> extend(
      Transaction tx, TaskRecord task, TableSnapshot table, boolean mayRefuse) {
    if (!table.hasUsableConfig()) {
      return table.storedConfig().problem().flatMap(Setback::fault);
    }
    Plan plan;
    try {
      TaskGenerator generator = types.generator(task.getType());
      boolean adHoc = Trigger.ADHOC_TRIGGER.began(task);
      if (!adHoc && !generator.isEnabled(table)) {
        return Setback.fault("The table's config no longer has " + task.getType());
      }
      if (parked(tx.state(), task, table).stream()
          .anyMatch(failed -> ParkedWork.isParkedLoad(tx.state(), failed))) {
        return Optional.empty();
      }
      Request request = request(tx.state(), task, table, tx.now());
      plan = adHoc ? generator.planAdHoc(request, task.getConfigsMap()) : generator.plan(request);
      checkInputsAreFree(plan, request);
    } catch (RuntimeException | LinkageError e) {
      if (mayRefuse && e instanceof InvalidInputException) {
        throw e;
      }
      try (var unused = LogContext.of(table.name(), task.getName())) {
        LOG.atError()
            .setCause(e instanceof InvalidInputException ? null : e)
            .log("Could not plan: {}", FailureText.describe(e));
      }
      return Setback.fault(FailureText.describe(e));
    }
    addAll(tx, task, table, plan.subtasks());
    Optional<String> obstacle = BlockedTasks.begin(tx, task, table, plan.awaitedFiles());
    if (obstacle.isEmpty() && plan.replaced().blockUndo()) {
      new HeadWriter(tx, table.name()).markPurged();
    }
    if (obstacle.isEmpty() && plan.replaced().erase()) {
      Erasures.orderIfDue(tx, task, table);
    }
    return obstacle.map(reason -> new Setback(reason, true));
  }

  static void addAll(
      Transaction tx, TaskRecord task, TableSnapshot table, List<PlannedSubtask> subtasks) {
    for (PlannedSubtask planned : subtasks) {
      if (tx.state().findTask(task.getName()).isEmpty()) {
        tx.putTask(task);
      }
      add(
          tx,
          planned,
          SubtaskRecord.newBuilder()
              .setTask(task.getName())
              .setTaskCreatedMs(task.getCreatedMs())
              .setQueuedMs(tx.now().toEpochMilli())
              .setMinionTag(MinionTags.of(task, table))
              .setTable(table.name())
              .setTableId(table.id())
              .setConfigVersion(table.configVersion()));
    }
  }

  private static void add(Transaction tx, PlannedSubtask planned, SubtaskRecord.Builder subtask) {
    int firstIndex = tx.state().task(subtask.getTask()).subtasks().size();
    subtask
        .addAllInputs(SegmentSwap.refs(planned.inputs()))
        .setPayload(planned.payload())
        .setWorkVersion(WorkVersion.CURRENT)
        .putAllConfigs(planned.configs())
        .setParts(planned.parts() == 1 ? 0 : planned.parts());
    for (int part = 0; part < planned.parts(); part++) {
      tx.putSubtask(subtask.setIndex(firstIndex + part).setPart(part).build());
      subtask.clearInputs();
    }
  }

  private Request request(CatalogState state, TaskRecord task, TableSnapshot table, Instant now) {
    List<SubtaskRecord> claimants = new ArrayList<>(parked(state, task, table));
    List<PlannedSubtask> open = new ArrayList<>();
    for (TaskSnapshot other : state.openTasks()) {
      for (SubtaskRecord subtask : other.openSubtasks(table.id())) {
        claimants.add(subtask);
        if (other.type().equals(task.getType()) && subtask.getPart() == 0) {
          open.add(Subtasks.plan(state, subtask));
        }
      }
    }
    Set<String> claimed = new HashSet<>();
    // Not even a type that takes withheld segments could read these.
    table.quarantined().forEach(segment -> claimed.add(segment.getFile()));
    claimants.forEach(s -> s.getInputsList().forEach(input -> claimed.add(input.getFile())));
    if (WithheldSegments.any(table) && !types.generator(task.getType()).takesWithheld()) {
      table.liveSegments().stream()
          .filter(segment -> WithheldSegments.reason(table, segment).isPresent())
          .forEach(segment -> claimed.add(segment.getFile()));
    }
    // A task of an earlier release has no version, and covers the segments that have none.
    long startVersion = task.getTableVersionsOrDefault(table.name(), 0);
    return new Request(
        table, claimed, open, now, Instant.ofEpochMilli(task.getCreatedMs()), startVersion);
  }

  /**
   * The failed subtasks whose work this task must not repeat: those with unchanged inputs and
   * config. A person's call gives the failures before it another try.
   */
  private static List<SubtaskRecord> parked(
      CatalogState state, TaskRecord task, TableSnapshot table) {
    boolean timed = Trigger.CRON_TRIGGER.began(task);
    return state.tasks().stream()
        .filter(other -> other.type().equals(task.getType()))
        .flatMap(other -> other.failedSubtasks().stream())
        .filter(failed -> failed.getTableId().equals(table.id()) && failed.getPart() == 0)
        .filter(
            failed ->
                timed
                    || failed.getTask().equals(task.getName())
                    || failed.getFailureSequence() > task.getSequence())
        .filter(failed -> Subtasks.whyOutdated(state, failed).isEmpty())
        .toList();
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
