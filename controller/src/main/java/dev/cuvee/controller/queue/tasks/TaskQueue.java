package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.queue.tasks.Dispatch.Grant;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.CommitReply;
import dev.cuvee.proto.CommitReply.Outcome;
import dev.cuvee.proto.ControllerMessage;
import dev.cuvee.proto.Failure;
import dev.cuvee.proto.Heartbeat;
import dev.cuvee.proto.Hello;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.SubtaskRecord.State;
import dev.cuvee.proto.Welcome;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Hands subtasks to minions and keeps their leases.
 *
 * <p>Every event is one catalog transaction, which also plans the follow-up work, asks the {@link
 * TaskFeed}s for new tasks and fills the free slots; minions are told only afterwards. So the
 * catalog alone says who may commit, and a new leader needs nothing else. The queue starts no
 * thread: its owner calls {@link #tick}. Its lock is taken before the catalog's, never after.
 */
public final class TaskQueue {
  /** What a stored transaction gave, and what the minions must now be told. */
  private record Stored<T>(T result, List<Grant> grants, CatalogState state) {}

  private final Catalog catalog;
  private final InstantSource clock;
  private final InstantSource steadyClock;
  private final AttemptTimer timer;
  private final TaskPolicy policy;
  private final TaskPlanning planning;
  private final Transitions transitions;
  private final Deadlines deadlines;
  private final Refill refill;
  private final Minions roster = new Minions();
  private final List<MinionSession> minions = roster.sessions;
  private final PlanningHistory history = new PlanningHistory();
  private final GroupCommit commits = new GroupCommit(this::compute);
  private final Map<String, Long> lastTurnByTableId = new HashMap<>();

  /** Attempts that an earlier leader granted, and whose minions have not yet connected. */
  private final Map<AttemptId, SubtaskRecord> inherited = new LinkedHashMap<>();

  /** Parts that were staged under an earlier leader, until {@link TaskOutputs} takes them over. */
  final Queue<SubtaskRecord> inheritedParts = new ConcurrentLinkedQueue<>();

  private @Nullable Instant termStart;

  /**
   * Leases and time-outs are measured by {@code steadyClock}, which may start anywhere but never
   * steps.
   */
  public TaskQueue(
      Catalog catalog,
      TaskTypes types,
      TaskPolicy policy,
      InstantSource clock,
      InstantSource steadyClock) {
    this.catalog = catalog;
    this.clock = clock;
    this.steadyClock = steadyClock;
    this.policy = policy;
    planning = new TaskPlanning(types, roster, history);
    refill = new Refill(planning, roster);
    timer = new AttemptTimer(steadyClock);
    transitions = new Transitions(types, planning, policy, timer);
    deadlines = new Deadlines(transitions, policy, roster, steadyClock);
  }

  /** Call once the catalog is open. Running attempts get one lease period to be claimed. */
  public synchronized void beginTerm() {
    for (SubtaskRecord subtask : openSubtasks(catalog.state())) {
      if (subtask.getState() == State.RUNNING) {
        inherited.put(Subtasks.latestAttempt(subtask), subtask);
        timer.start(Subtasks.latestAttempt(subtask));
      } else if (subtask.getState() == State.STAGED) {
        inheritedParts.add(subtask);
      }
    }
    termStart = steadyClock.instant();
  }

  public synchronized void endTerm() {
    termStart = null;
    inherited.clear();
    deadlines.endTerm();
    refill.endTerm();
    minions.forEach(minion -> minion.outbox.close("This controller no longer leads"));
    minions.clear();
  }

  /** Begins one task with all the work that is due, if there is any. */
  public Scheduled schedule(TaskOrder order) {
    return compute(tx -> planning.begin(tx, order));
  }

  /**
   * Begins a task together with a change that it needs. If either finds a mistake, neither happens,
   * and a failed task is stored instead, so that the caller can look it up.
   */
  public Scheduled submit(TaskOrder order, Consumer<Transaction> preparation) {
    return compute(tx -> planning.beginOrRecordFailure(tx, order, preparation));
  }

  /**
   * Begins the feeds' tasks, now and whenever there is room. Each replaces its table's last feed.
   */
  public void drain(List<TaskFeed> feeds) {
    update(tx -> feeds.forEach(refill::add));
  }

  /** Admits a minion. It keeps the attempts that it still holds, and is told to stop the others. */
  public synchronized MinionSession connect(Hello hello, MinionSession.Outbox outbox) {
    checkInTerm();
    MinionSession minion = new MinionSession(hello, outbox, steadyClock.instant());
    List<AttemptId> held = takeOverFromEarlierConnections(hello);
    minion.attempts.addAll(hello.getRunningList());
    minions.add(minion);
    Welcome welcome =
        Welcome.newBuilder().setHeartbeatPeriodMs(TaskPolicy.HEARTBEAT_PERIOD.toMillis()).build();
    outbox.send(ControllerMessage.newBuilder().setWelcome(welcome).build());
    hello.getRunningList().forEach(inherited::remove);
    held.removeAll(minion.attempts);
    update(
        tx -> {
          hello.getCrashesList().forEach(crash -> transitions.noteCrash(tx, crash));
          failAll(tx, held, "The work was lost on " + hello.getInstance());
        });
    return minion;
  }

  /** Renews the minion's leases. It takes no lock, so a long transaction cannot cost a lease. */
  public void heartbeat(MinionSession minion, Heartbeat heartbeat) {
    minion.heard(heartbeat, steadyClock.instant());
  }

  public synchronized void disconnect(MinionSession minion) {
    if (minions.remove(minion)) {
      update(tx -> failAll(tx, minion.attempts, "Lost contact with " + minion.hello.getInstance()));
    }
  }

  /** For a minion that stops in order: the attempts that it hands back have not failed. */
  public synchronized void dismiss(MinionSession minion) {
    if (minions.remove(minion)) {
      String reason = minion.hello.getInstance() + " stopped, and handed it back";
      update(
          tx -> {
            for (AttemptId attempt : minion.attempts) {
              Subtasks.heldBy(tx.state(), attempt)
                  .ifPresent(subtask -> Transitions.suspend(tx, subtask, reason));
            }
          });
    }
  }

  public synchronized void fail(Failure failure) {
    update(
        tx ->
            transitions.fail(
                tx, failure.getAttempt(), failure.getReason(), failure.getPermanent()));
  }

  /** Commits the outputs, if the attempt still may. Either way the attempt is then over. */
  CommitReply commit(AttemptId attempt, List<SegmentRecord> outputs, String report) {
    return commits.run(
        tx -> {
          transitions.commit(tx, attempt, outputs, report);
          return Subtasks.verdict(tx.state(), attempt).orElseThrow();
        });
  }

  /** Ends an attempt whose plan was found to be outdated, unless it is over already. */
  CommitReply drop(AttemptId attempt, String reason) {
    return compute(
        tx -> {
          transitions.drop(tx, attempt, reason);
          return Subtasks.verdict(tx.state(), attempt).orElseThrow();
        });
  }

  /** Lets leases, back-offs and time-outs run out, and forgets old tasks. */
  public synchronized void tick() {
    if (termStart == null) {
      return;
    }
    Instant silentSince = steadyClock.instant().minus(TaskPolicy.LEASE);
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
          deadlines.enforce(tx);
          timer.forgetEnded(tx.state());
        });
    unclaimed.forEach(inherited::remove);
  }

  public Instant now() {
    return clock.instant();
  }

  public Minions minions() {
    return roster;
  }

  public PlanningHistory history() {
    return history;
  }

  /** The limits in force. */
  public TaskPolicy policy() {
    return policy.in(catalog.state());
  }

  /** What the order's generator would first be asked about the table. It needs no lock. */
  public TaskGenerator.Request request(CatalogState state, TaskOrder order, TableSnapshot table) {
    return planning.request(state, order, table, clock.instant());
  }

  /**
   * Closes the minion's earlier connections, and returns the attempts that were granted to it.
   * Those of an earlier leader are found by the minion's name.
   */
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

  void update(Consumer<Transaction> event) {
    compute(
        tx -> {
          event.accept(tx);
          return tx;
        });
  }

  synchronized <T> T compute(Function<Transaction, T> event) {
    checkInTerm();
    Stored<T> stored =
        catalog.compute(
            tx -> {
              T result = event.apply(tx);
              refill.run(tx);
              List<Grant> grants =
                  new Dispatch(tx, transitions, policy, roster, lastTurnByTableId).run();
              return new Stored<>(result, grants, tx.state());
            });
    minions.forEach(minion -> releaseEndedAttempts(minion, stored.state()));
    stored.grants().forEach(grant -> assign(grant, stored.state()));
    return stored.result();
  }

  private static void releaseEndedAttempts(MinionSession minion, CatalogState state) {
    for (var held = minion.attempts.iterator(); held.hasNext(); ) {
      AttemptId attempt = held.next();
      Optional<CommitReply> verdict = Subtasks.verdict(state, attempt);
      if (verdict.isPresent()) {
        held.remove();
        Outcome outcome = verdict.get().getOutcome();
        if (outcome != Outcome.COMMITTED && outcome != Outcome.STAGED) {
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
            .setTaskType(Subtasks.type(state, subtask))
            .setTable(subtask.getTable())
            .setPayload(subtask.getPayload())
            .addAllInputs(Subtasks.plan(state, subtask).inputs())
            .setPart(subtask.getPart())
            .setParts(subtask.getParts())
            .setAlone(subtask.getCrashedAttemptsCount() > 0)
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
