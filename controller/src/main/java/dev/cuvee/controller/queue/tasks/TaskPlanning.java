package dev.cuvee.controller.queue.tasks;

import static java.util.Objects.requireNonNull;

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
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks generators for work and adds it to tasks, so that no segment is claimed twice. */
record TaskPlanning(TaskTypes types, Minions minions, PlanningHistory history) {
  private static final Logger LOG = LoggerFactory.getLogger(TaskPlanning.class);
  private static final int LARGE_TABLE_SEGMENTS = 10_000;

  /** Why a table could not be planned: its segments are out of reach, or else there is a fault. */
  private record NotPlanned(String reason, boolean outOfReach) {
    static Optional<NotPlanned> fault(String reason) {
      return Optional.of(new NotPlanned(reason, false));
    }
  }

  /**
   * Begins a task, if any of the tables has work. One table's error does not stop the others. A
   * table whose tag no minion has is left out, as the tag may be misspelt; untagged work waits.
   */
  Scheduled begin(Transaction tx, TaskOrder order) {
    String type = order.type();
    List<TableSnapshot> tables = tablesOf(order, tx.state());
    TaskRecord task = order.toRecord(tx.state(), tables, tx.now());
    checkNameIsFree(tx.state(), task);
    if (tx.state().isStopped(type)) {
      return new Scheduled(Optional.empty(), Map.of(), List.of(TaskControl.explainStopped(type)));
    }
    history.forgetDeletedTables(tx.state());
    Map<String, String> errors = new TreeMap<>();
    Set<String> outOfReach = new TreeSet<>();
    List<String> obstacles = new ArrayList<>();
    for (TableSnapshot table : tables) {
      String tag = MinionTags.of(task, table);
      Optional<String> noMinion = minions.whyNoneRuns(type, tag);
      boolean refused = noMinion.isPresent() && !tag.equals(MinionTags.UNTAGGED);
      Optional<NotPlanned> failure = refused ? Optional.empty() : planFirst(tx, task, table);
      Optional<String> error = refused ? noMinion : failure.map(NotPlanned::reason);
      history.add(table, type, new PlanningHistory.Run(tx.now(), error.orElse("")));
      failure.ifPresent(found -> errors.put(table.nameWithType(), found.reason()));
      failure
          .filter(NotPlanned::outOfReach)
          .ifPresent(found -> outOfReach.add(table.nameWithType()));
      if (refused || Subtasks.anyOpen(tx.state(), task, table)) {
        noMinion.ifPresent(reason -> obstacles.add(table.nameWithType() + ": " + reason));
      }
    }
    Optional<String> begun = tx.state().findTask(task.getName()).map(TaskSnapshot::name);
    if (begun.isEmpty()) {
      outOfReach.forEach(table -> obstacles.add(table + ": " + errors.remove(table)));
    } else if (!errors.isEmpty()) {
      tx.putTask(task.toBuilder().putAllPlanningErrors(errors).build());
    }
    return new Scheduled(begun, errors, obstacles);
  }

  /** For an order that names one table. See {@link TaskQueue#submit}. */
  Scheduled beginOrRecordFailure(
      Transaction tx, TaskOrder order, Consumer<Transaction> preparation) {
    try {
      AtomicReference<Scheduled> scheduled = new AtomicReference<>();
      tx.atomically(preparation.andThen(nested -> scheduled.set(begin(nested, order))));
      return requireNonNull(scheduled.get());
    } catch (InvalidInputException e) {
      TableSnapshot table = tx.table(order.tables().iterator().next());
      TaskRecord task = order.toRecord(tx.state(), List.of(table), tx.now());
      checkNameIsFree(tx.state(), task);
      Map<String, String> errors = Map.of(table.nameWithType(), String.valueOf(e.getMessage()));
      tx.putTask(task.toBuilder().putAllPlanningErrors(errors).build());
      return new Scheduled(Optional.of(task.getName()), errors, List.of());
    }
  }

  private static void checkNameIsFree(CatalogState state, TaskRecord task) {
    if (state.findTask(task.getName()).isPresent()) {
      throw new ConflictException("Task %s already exists".formatted(task.getName()));
    }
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

  private Optional<NotPlanned> planFirst(Transaction tx, TaskRecord task, TableSnapshot table) {
    new HeadWriter(tx, table.name()).trackWatermarks(task.getType());
    return addPlan(tx, task, table, /* callerWaits= */ Trigger.ADHOC_TRIGGER.began(task));
  }

  /**
   * Adds what has become possible now that a subtask has ended. While the table has subtasks that
   * never started, the minions have enough work, so planning waits for the last of those to end.
   */
  void followUp(Transaction tx, SubtaskRecord ended) {
    TaskSnapshot task = tx.state().task(ended.getTask());
    if (task.openSubtasks(ended.getTableId()).stream().anyMatch(s -> s.getAttempt() == 0)) {
      return;
    }
    Optional<TableSnapshot> table = Subtasks.table(tx.state(), ended);
    if (table.isPresent() && postponesPlanning(task, table.get())) {
      return;
    }
    Optional<String> error =
        table.isPresent()
            ? addPlan(tx, task.record(), table.get(), /* callerWaits= */ false)
                .map(NotPlanned::reason)
            : Optional.of("The table was deleted");
    if (error.isPresent()) {
      String tableName = TableNames.typed(ended.getTable());
      tx.putTask(task.record().toBuilder().putPlanningErrors(tableName, error.get()).build());
    }
  }

  /**
   * A plan reads the whole table, so a large one is planned only with 0, 1, 2, 4, 8... open
   * subtasks.
   */
  private static boolean postponesPlanning(TaskSnapshot task, TableSnapshot table) {
    return table.liveSegments().size() > LARGE_TABLE_SEGMENTS
        && Integer.bitCount(task.openSubtasks(table.id()).size()) > 1;
  }

  /**
   * Asks the generator, and adds its subtasks to the task. If the generator fails, nothing is
   * added.
   *
   * @param callerWaits whether to throw a mistake in the task's configs, for its caller to see
   */
  private Optional<NotPlanned> addPlan(
      Transaction tx, TaskRecord task, TableSnapshot table, boolean callerWaits) {
    if (!table.hasUsableConfig()) {
      return table.storedConfig().problem().flatMap(NotPlanned::fault);
    }
    Plan plan;
    try {
      TaskGenerator generator = types.generator(task.getType());
      if (table.isAttached() && !generator.takesAttached()) {
        throw new InvalidInputException(
            "%s does not work on %s, which is an attached table"
                .formatted(task.getType(), table.name()));
      }
      boolean adHoc = Trigger.ADHOC_TRIGGER.began(task);
      if (!adHoc && !generator.isEnabled(table)) {
        return NotPlanned.fault("The table's config no longer has " + task.getType());
      }
      if (ParkedWork.forTask(tx.state(), task, table).stream()
          .anyMatch(failed -> ParkedWork.isParkedLoad(tx.state(), failed))) {
        return Optional.empty();
      }
      Request request = request(tx.state(), task, table, tx.now());
      plan = adHoc ? generator.planAdHoc(request, task.getConfigsMap()) : generator.plan(request);
      checkInputsAreFree(plan, request);
    } catch (RuntimeException | LinkageError e) {
      if (callerWaits && e instanceof InvalidInputException) {
        throw e;
      }
      try (var unused = LogContext.of(table.name(), task.getName())) {
        LOG.atError()
            .setCause(e instanceof InvalidInputException ? null : e)
            .log("Could not plan: {}", FailureText.describe(e));
      }
      return NotPlanned.fault(FailureText.describe(e));
    }
    addAll(tx, task, table, plan.subtasks());
    Optional<String> obstacle = BlockedTasks.keepOpen(tx, task, table, plan.awaitedFiles());
    if (obstacle.isEmpty() && plan.replaced().blockUndo()) {
      new HeadWriter(tx, table.name()).markPurged();
    }
    if (obstacle.isEmpty() && plan.replaced().erase()) {
      Erasures.addIfDue(tx, task, table);
    }
    return obstacle.map(reason -> new NotPlanned(reason, true));
  }

  static void addAll(
      Transaction tx, TaskRecord task, TableSnapshot table, List<PlannedSubtask> subtasks) {
    for (PlannedSubtask planned : subtasks) {
      SubtaskRecord.Builder subtask =
          Subtasks.nextOf(tx, task, table)
              .addAllInputs(SegmentSwap.refs(planned.inputs()))
              .setPayload(planned.payload())
              .setLabel(planned.label())
              .setWorkVersion(WorkVersion.CURRENT)
              .putAllConfigs(planned.configs())
              .setParts(planned.parts() == 1 ? 0 : planned.parts());
      for (int part = 0; part < planned.parts(); part++) {
        tx.putSubtask(subtask.setPart(part).build());
        subtask.setIndex(subtask.getIndex() + 1).clearInputs();
      }
    }
  }

  private Request request(CatalogState state, TaskRecord task, TableSnapshot table, Instant now) {
    List<PlannedSubtask> open =
        state.openTasks().stream()
            .filter(other -> other.type().equals(task.getType()))
            .flatMap(other -> other.openSubtasks(table.id()).stream())
            .filter(subtask -> subtask.getPart() == 0)
            .map(subtask -> Subtasks.plan(state, subtask))
            .toList();
    Set<String> claimed = new HashSet<>();
    Subtasks.claimedFiles(state, table.id()).forEach(claimed::add);
    for (SubtaskRecord parked : ParkedWork.forTask(state, task, table)) {
      parked.getInputsList().forEach(input -> claimed.add(input.getFile()));
    }
    // Not even a type that takes withheld segments could read these.
    table.quarantined().forEach(segment -> claimed.add(segment.getFile()));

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
