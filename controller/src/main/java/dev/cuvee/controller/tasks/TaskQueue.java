package dev.cuvee.controller.tasks;

import dev.cuvee.controller.catalog.Catalog;
import dev.cuvee.controller.catalog.CatalogState;
import dev.cuvee.controller.catalog.NotLeaderException;
import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.catalog.TaskSnapshot;
import dev.cuvee.controller.catalog.Transaction;
import dev.cuvee.controller.tasks.Dispatch.Grant;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.CommitReply;
import dev.cuvee.proto.CommitReply.Outcome;
import dev.cuvee.proto.ControllerMessage;
import dev.cuvee.proto.Failure;
import dev.cuvee.proto.Heartbeat;
import dev.cuvee.proto.Hello;
import dev.cuvee.proto.Progress;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import dev.cuvee.proto.Welcome;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Hands subtasks to minions and keeps their leases.
 *
 * <p>Every event is one catalog transaction, which also plans the follow-up work and fills the free
 * slots; minions are told only afterwards. So the catalog alone says who may commit, and a new
 * leader needs nothing else. The queue starts no thread: its owner calls {@link #tick}. Its lock is
 * taken before the catalog's, never after.
 */
public final class TaskQueue {
  private record Step<T>(T result, List<Grant> grants, CatalogState state) {}

  private final Catalog catalog;
  private final InstantSource clock;
  private final TaskPolicy policy;
  private final TaskPlanning planning;
  private final Transitions transitions;
  private final List<MinionSession> minions = new CopyOnWriteArrayList<>();

  /** Attempts that an earlier leader granted, and whose minions have not yet connected. */
  private final Map<AttemptId, SubtaskRecord> inherited = new LinkedHashMap<>();

  private @Nullable Instant termStart;

  public TaskQueue(Catalog catalog, TaskTypes types, TaskPolicy policy, InstantSource clock) {
    this.catalog = catalog;
    this.clock = clock;
    this.policy = policy;
    planning = new TaskPlanning(types);
    transitions = new Transitions(types, planning, policy);
  }

  /** Call once the catalog is open. Running attempts get one lease period to be claimed. */
  public synchronized void beginTerm() {
    for (SubtaskRecord subtask : openSubtasks(catalog.state())) {
      if (subtask.getState() == State.RUNNING) {
        inherited.put(Subtasks.latestAttempt(subtask), subtask);
      }
    }
    termStart = clock.instant();
  }

  public synchronized void endTerm() {
    termStart = null;
    inherited.clear();
    minions.forEach(minion -> minion.outbox.close("This controller no longer leads"));
    minions.clear();
  }

  /**
   * Begins one task with all the work of this type that is due.
   *
   * @param table null for every table whose config has the type
   */
  public synchronized Scheduled schedule(String type, @Nullable String table, String triggeredBy) {
    return compute(
        tx -> {
          List<TableSnapshot> tables =
              table == null ? List.copyOf(tx.state().tables()) : List.of(tx.table(table));
          return planning.begin(tx, type, tables, triggeredBy);
        });
  }

  /** Admits a minion. It keeps the attempts that it still holds, and is told to stop the others. */
  public synchronized MinionSession connect(Hello hello, MinionSession.Outbox outbox) {
    checkInTerm();
    MinionSession minion = new MinionSession(hello, outbox, clock.instant());
    List<AttemptId> held = takeOverFromEarlierConnections(hello);
    minion.attempts.addAll(hello.getRunningList());
    minions.add(minion);
    Welcome welcome =
        Welcome.newBuilder().setHeartbeatPeriodMs(policy.heartbeatPeriod().toMillis()).build();
    outbox.send(ControllerMessage.newBuilder().setWelcome(welcome).build());
    hello.getRunningList().forEach(inherited::remove);
    held.removeAll(minion.attempts);
    update(tx -> failAll(tx, held, "The work was lost on " + hello.getInstance()));
    return minion;
  }

  /** Renews the minion's leases. It takes no lock, so a long transaction cannot cost a lease. */
  public void heartbeat(MinionSession minion, Heartbeat heartbeat) {
    minion.heard(heartbeat, clock.instant());
  }

  public synchronized void disconnect(MinionSession minion) {
    if (minions.remove(minion)) {
      update(tx -> failAll(tx, minion.attempts, "Lost contact with " + minion.hello.getInstance()));
    }
  }

  public synchronized void fail(Failure failure) {
    update(
        tx ->
            transitions.fail(
                tx, failure.getAttempt(), failure.getReason(), failure.getPermanent()));
  }

  /** Commits the outputs, if the attempt still may. Either way the attempt is then over. */
  synchronized CommitReply commit(AttemptId attempt, List<SegmentRecord> outputs, String report) {
    return compute(
        tx -> {
          transitions.commit(tx, attempt, outputs, report);
          return Subtasks.verdict(tx.state(), attempt).orElseThrow();
        });
  }

  /** Does what only time sets off: leases and back-offs run out, and finished tasks expire. */
  public synchronized void tick() {
    if (termStart == null) {
      return;
    }
    Instant silentSince = clock.instant().minus(policy.lease());
    for (MinionSession minion : minions) {
      if (minion.lastHeard().isBefore(silentSince)) {
        minion.outbox.close("The minion's lease ran out");
        disconnect(minion);
      }
    }
    List<AttemptId> unclaimed =
        termStart.isBefore(silentSince) ? List.copyOf(inherited.keySet()) : List.of();
    update(
        tx -> {
          failAll(tx, unclaimed, "The minion did not return after a change of leader");
          dropWhereConfigChanged(tx);
          dropExpiredTasks(tx);
        });
    unclaimed.forEach(inherited::remove);
  }

  /** The instance names of the connected minions. */
  public List<String> minions() {
    return minions.stream().map(minion -> minion.hello.getInstance()).sorted().toList();
  }

  /** What the minion last said about a running subtask. */
  public Optional<Progress> progress(SubtaskRecord subtask) {
    AttemptId attempt = Subtasks.latestAttempt(subtask);
    return minions.stream()
        .flatMap(minion -> minion.progress().stream())
        .filter(progress -> progress.getAttempt().equals(attempt))
        .max(Comparator.comparingLong(Progress::getTimestampMs));
  }

  /** Returns the attempts that this process, or a dead one of the same name, was last granted. */
  private List<AttemptId> takeOverFromEarlierConnections(Hello hello) {
    List<AttemptId> held = new ArrayList<>();
    for (MinionSession earlier : List.copyOf(minions)) {
      if (earlier.hello.getSession().equals(hello.getSession())) {
        minions.remove(earlier);
        earlier.outbox.close("The minion connected again");
        held.addAll(earlier.attempts);
      }
    }
    inherited.forEach(
        (attempt, subtask) -> {
          if (subtask.getMinion().equals(hello.getInstance())) {
            held.add(attempt);
          }
        });
    held.forEach(inherited::remove);
    return held;
  }

  private void failAll(Transaction tx, Iterable<AttemptId> attempts, String reason) {
    attempts.forEach(attempt -> transitions.fail(tx, attempt, reason, /* permanent= */ false));
  }

  private void dropWhereConfigChanged(Transaction tx) {
    for (SubtaskRecord subtask : openSubtasks(tx.state())) {
      if (Subtasks.whyConfigOutdated(tx.state(), subtask).isPresent()) {
        transitions.dropIfOutdated(tx, subtask);
      }
    }
  }

  private void dropExpiredTasks(Transaction tx) {
    long cutoffMs = tx.now().minus(policy.keepFinished()).toEpochMilli();
    for (TaskSnapshot task : tx.state().tasks()) {
      if (task.isFinished()
          && task.record().getCreatedMs() < cutoffMs
          && task.subtasks().stream().allMatch(subtask -> subtask.getFinishMs() < cutoffMs)) {
        tx.dropTask(task.name());
      }
    }
  }

  private void update(Consumer<Transaction> event) {
    compute(
        tx -> {
          event.accept(tx);
          return tx;
        });
  }

  private <T> T compute(Function<Transaction, T> event) {
    checkInTerm();
    Step<T> step =
        catalog.compute(
            tx -> {
              T result = event.apply(tx);
              List<Grant> grants = new Dispatch(tx, transitions, minions).run();
              return new Step<>(result, grants, tx.state());
            });
    minions.forEach(minion -> releaseEndedAttempts(minion, step.state()));
    step.grants().forEach(grant -> assign(grant, step.state()));
    return step.result();
  }

  private static void releaseEndedAttempts(MinionSession minion, CatalogState state) {
    for (var held = minion.attempts.iterator(); held.hasNext(); ) {
      AttemptId attempt = held.next();
      Optional<CommitReply> verdict = Subtasks.verdict(state, attempt);
      if (verdict.isPresent()) {
        held.remove();
        if (verdict.get().getOutcome() != Outcome.COMMITTED) {
          minion.outbox.send(ControllerMessage.newBuilder().setCancel(attempt).build());
        }
      }
    }
  }

  private static void assign(Grant grant, CatalogState state) {
    SubtaskRecord subtask = Subtasks.heldBy(state, grant.attempt()).orElseThrow();
    Assignment assignment =
        Assignment.newBuilder()
            .setAttempt(grant.attempt())
            .setTaskType(state.task(subtask.getTask()).type())
            .setTable(subtask.getTable())
            .setPayload(subtask.getPayload())
            .addAllInputs(Subtasks.plan(state.table(subtask.getTable()), subtask).inputs())
            .build();
    grant.minion().attempts.add(grant.attempt());
    grant.minion().outbox.send(ControllerMessage.newBuilder().setAssignment(assignment).build());
  }

  private void checkInTerm() {
    if (termStart == null) {
      throw new NotLeaderException();
    }
  }

  private static List<SubtaskRecord> openSubtasks(CatalogState state) {
    return state.openTasks().stream().flatMap(task -> task.openSubtasks().stream()).toList();
  }
}
