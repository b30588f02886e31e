package dev.cuvee.controller.simulation;

import dev.cuvee.controller.queue.tasks.Erasures;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.queue.tasks.TaskOutputs;
import dev.cuvee.controller.queue.tasks.TaskPolicy;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.queue.tasks.TaskState;
import dev.cuvee.controller.state.backup.Backups;
import dev.cuvee.controller.state.backup.Restore;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.controller.state.zookeeper.MetadataStore;
import dev.cuvee.controller.state.zookeeper.Znodes;
import dev.cuvee.controller.state.zookeeper.ZooKeeperStore;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.controller.work.compaction.CompactionGenerator;
import dev.cuvee.controller.work.levels.MergeRollupGenerator;
import dev.cuvee.controller.work.load.FolderLoadGenerator;
import dev.cuvee.controller.work.load.TestPublisher;
import dev.cuvee.controller.work.purge.PurgeGenerator;
import dev.cuvee.proto.SubtaskRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One controller process: the real parts, wired as {@code Controller} wires them. */
final class Node {
  enum Answer {
    DONE,
    REFUSED,
    UNKNOWN
  }

  interface Request {
    void run() throws IOException;
  }

  /** A call under way. It answers for its own writes, and for those before it began. */
  private final class Call {
    final boolean beganEmpty =
        simulation.judge.awaitsRestore() && catalog.isOpen() && catalog.state().tables().isEmpty();
    int lastWrite = Node.this.lastWrite;
  }

  /** Unwinds the thread of a process that has died. */
  private static final class Crash extends Error {
    private static final long serialVersionUID = 1;

    Crash() {
      super(null, null, false, false);
    }
  }

  static final TaskTypes TYPES =
      new TaskTypes(
          List.of(
              new MergeRollupGenerator(),
              new PurgeGenerator(),
              new CompactionGenerator(),
              new FolderLoadGenerator()));
  private static final RetentionSettings RETENTION =
      new RetentionSettings(
          Duration.ZERO, Duration.ZERO, Duration.ZERO, Duration.ZERO, Duration.ZERO);

  final Clocks.Clock clock;
  final Catalog catalog;
  final TaskQueue queue;
  final TaskOutputs outputs;
  final RetentionManager retention;
  final TestPublisher publisher;
  final DeepStore store;
  final Restore restore;
  private final Backups backups;

  private final Simulation simulation;
  private final World world;
  private final Znodes session;
  private final String name;
  private final Deque<Call> calls = new ArrayDeque<>();
  private int lastWrite;
  private boolean dead;
  private boolean paused;
  private boolean inTerm;
  private boolean deposed;

  Node(Simulation simulation) {
    this.simulation = simulation;
    world = simulation.world;
    name = "controller-" + world.nextId();
    clock = world.clocks.ofNewMachine(name);
    session = new SimulatedSession(world, simulation.disasters, simulation.judge, this);

    catalog = new Catalog(clock, TYPES, world::newUuid);
    DeepStore unguarded = new SimulatedDeepStore(simulation, this);
    backups = new Backups(catalog, unguarded.recovery(), this::leads);
    store = backups.guard(unguarded);
    restore = new Restore(catalog, store);
    queue = new TaskQueue(catalog, TYPES, TaskPolicy.from(Map.of()), clock, world);
    outputs = new TaskOutputs(catalog, queue, TYPES, store, clock);
    retention = new RetentionManager(catalog, store, simulation.emptyFolder, clock, RETENTION);
    publisher = new TestPublisher(catalog, store, clock);
  }

  void beginTerm() {
    endTerm();
    deposed = false;
    world.trace.note(this, "wins an", Event.ELECTION);
    call(
        () -> {
          List<Model.Request> unanswered =
              simulation.tables.stream()
                  .flatMap(table -> table.model.unanswered().stream())
                  .toList();
          MetadataStore metadata = ZooKeeperStore.beginTerm(session, MemoryStore.CLUSTER);
          simulation.tables.forEach(table -> table.model.fenced(unanswered));
          catalog.open(metadata, () -> world.trace.note(" ", this, "resigns"));
          backups.beginTerm();
          queue.beginTerm();
          inTerm = true;
        });
  }

  void endTerm() {
    inTerm = false;
    queue.endTerm();
    catalog.close();
  }

  /** It goes on as the leader until it notices. */
  void depose() {
    deposed = true;
  }

  void kill() {
    dead = true;
  }

  boolean isDead() {
    return dead;
  }

  boolean isDeposed() {
    return deposed;
  }

  /** Whether a further request could run now. */
  boolean isAwake() {
    return !dead && !paused;
  }

  boolean thinksItLeads() {
    return !dead && inTerm && catalog.isOpen();
  }

  /** Monitors are re-entrant, so they do not keep a nested step out as they would a thread. */
  boolean isInRetention() {
    return Thread.holdsLock(retention);
  }

  void tick() {
    call(queue::tick);
    call(outputs::deleteAbandoned);
    call(backups::tick);
    if (!isInRetention()) {
      call(new Erasures(catalog, this::erase)::run);
    }
  }

  private int erase(SubtaskRecord step) throws IOException {
    return backups.erasing(step.getTable(), () -> retention.erase(step.getTable()));
  }

  void runRetention() {
    if (!isInRetention()) {
      world.trace.note(this, "runs retention");
      call(retention::runForAll);
    }
  }

  /** For an order that the generator has no reason to refuse. */
  void schedule(TaskOrder order) {
    request(
        () -> {
          Map<String, String> errors = queue.schedule(order).errorsByTable();
          if (!errors.isEmpty()) {
            throw new Violation("Planning failed: %s", errors);
          }
        });
  }

  /** Empty unless this controller knows the task, and the task has ended. */
  Optional<TaskState> endOf(String task) {
    CatalogState state = catalog.state();
    Optional<TaskState> end =
        state
            .findTask(task)
            .filter(TaskSnapshot::isFinished)
            .map(ended -> TaskState.of(state, ended));
    return end.filter(told -> request(() -> {}) == Answer.DONE);
  }

  /**
   * A user's request. As with the REST API, its answer waits until the deep store has the change.
   */
  Answer request(Request request) {
    return call(
        () -> {
          long term = backups.term();
          request.run();
          if (!backups.confirm(term)) {
            throw new NotLeaderException();
          }
          simulation.judge.acknowledged(calls.element().lastWrite);
        });
  }

  /** Takes the judge's number of a write that this controller has just made. */
  void wrote(int write) {
    if (simulation.judge.awaitsRestore()) {
      // It now leads an empty catalog, whose answers say nothing of its writes to the lost one.
      lastWrite = 0;
    } else {
      lastWrite = write;
      calls.element().lastWrite = write;
    }
  }

  /** Whether the call under way began in a catalog that has yet to be restored. */
  boolean hasEmptyCatalog() {
    return calls.element().beganEmpty && simulation.judge.awaitsRestore();
  }

  /** Its lease runs out before another controller is elected. */
  private boolean leads() {
    return thinksItLeads() && !deposed;
  }

  /** Sorts the ends of a request as its caller would. Any other exception fails the run. */
  Answer call(Request request) {
    if (!isAwake()) {
      return Answer.UNKNOWN;
    }
    calls.push(new Call());
    try {
      request.run();
      return Answer.DONE;
    } catch (ConflictException | NotFoundException e) {
      world.trace.note("  refused:", e.getMessage());
      return Answer.REFUSED;
    } catch (Crash
        | IOException
        | UncheckedIOException
        | NotLeaderException
        | OutcomeUnknownException e) {
      // Retention goes on to the next table after any failure, and reports it as one of I/O.
      if (e instanceof IOException
          && e.getCause() instanceof RuntimeException bug
          && !(bug instanceof UncheckedIOException || bug instanceof NotFoundException)) {
        throw bug;
      }
      world.trace.note("  no answer:", e.getClass().getSimpleName());
      return Answer.UNKNOWN;
    } finally {
      calls.pop();
    }
  }

  /** A point next to a remote call, at which the process may die or other steps may run. */
  void reach(Event crash, String call, boolean mayOverlap) {
    if (dead || world.strikes(crash, 0.003, call)) {
      kill();
    } else if (simulation.mayNest()) {
      if (world.strikes(Event.LEADER_PAUSED, 0.01, call)) {
        paused = true;
        simulation.whilePaused(this);
        paused = false;
        if (deposed && !dead) {
          world.trace.note(this, Event.DEPOSED_LEADER_WOKE, "at", call);
        }
      } else if (mayOverlap && !holdsALock() && world.strikes(Event.CALLS_OVERLAP, 0.04, call)) {
        simulation.meanwhile();
      }
    }
    if (dead) {
      throw new Crash();
    }
  }

  private boolean holdsALock() {
    return Thread.holdsLock(queue) || Thread.holdsLock(catalog) || Thread.holdsLock(restore);
  }

  @Override
  public String toString() {
    return name;
  }
}
