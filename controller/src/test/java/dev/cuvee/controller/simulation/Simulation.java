package dev.cuvee.controller.simulation;

import com.google.protobuf.ByteString;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One seed's run: random steps among faults, then a calm in which the cluster must settle. */
final class Simulation {
  private interface UserRequest {
    Consumer<Node> on(Table table);
  }

  private static final int STEPS = 120;
  private static final int MAX_DEPTH = 2;
  private static final List<Duration> WAITS =
      Stream.of("0.3S", "0.3S", "1S", "2S", "5S", "20S", "20S", "20S", "5M", "5M", "2H", "13H")
          .map(time -> Duration.parse("PT" + time))
          .toList();

  final World world;
  final Path emptyFolder;
  final Map<String, ByteString> backupFiles = new TreeMap<>();
  final Disasters disasters;
  final List<Table> tables = new ArrayList<>();
  final Judge judge;
  final Controllers controllers;
  final List<SimulatedMinion> minions;

  /** Each is listed as often as its weight says. */
  private final List<Runnable> actions = new ArrayList<>();

  private int stepsLeft = STEPS;

  Simulation(World world, Path scratch) {
    this.world = world;
    emptyFolder = scratch.resolve("empty");
    tables.add(new Table(this, "visits", scratch));
    if (world.chance(0.4)) {
      tables.add(new Table(this, "clicks", scratch));
    }
    judge = new Judge(tables);
    controllers = new Controllers(this);
    disasters = new Disasters(this);
    minions = List.of(new SimulatedMinion(this, "minion-a"), new SimulatedMinion(this, "minion-b"));

    add(40, () -> world.pick(minions).step());
    add(8, this::passTime);
    add(6, () -> controllers.supposedLeader().ifPresent(Node::tick));
    add(5, () -> controllers.supposedLeader().ifPresent(Node::runRetention));
    add(5, this::deliverLateMessage);
    add(1, disasters::deleteSetAside);
    addRequest(7, table -> table.loader::upload);
    addRequest(7, table -> table.operator::schedule);
    addRequest(world.below(2), table -> table.operator::quarantine);
    addRequest(world.pick(List.of(0, 3, 8)), table -> table.operator::undo);
    addRequest(world.pick(List.of(0, 0, 4)), table -> table.inputFolder::load);
    for (UserRequest rarer :
        List.<UserRequest>of(
            table -> table.loader::repeat,
            table -> table.loader::correct,
            table -> table.loader::replaceDay,
            table -> table.operator::delete,
            table -> table.operator::editConfig,
            table -> table.operator::cancel,
            table -> table.operator::resume,
            table -> table.operator::liftQuarantine,
            table -> table.purger::purge,
            table -> table.compactor::compact)) {
      addRequest(world.pick(List.of(0, 1, 3)), rarer);
    }
  }

  void run() {
    controllers.elect();
    tables.forEach(table -> table.operator.editConfig(controllers.leader().orElseThrow()));
    world.startFaults();
    steps(STEPS);
    world.stopFaults();
    new Settling(this).run();
  }

  Table table(String name) {
    return tables.stream().filter(table -> table.name.equals(name)).findAny().orElseThrow();
  }

  void watchTasks(Node node) {
    tables.forEach(table -> table.watchTasks(node));
  }

  int stepsLeft() {
    return stepsLeft;
  }

  boolean mayNest() {
    return world.trace.depth() < MAX_DEPTH && stepsLeft > 0;
  }

  /** Runs other steps in the middle of a call. */
  void meanwhile() {
    world.trace.nest(() -> steps(1 + world.below(world.chance(0.5) ? 4 : 25)));
  }

  /** Most pauses outlast the session. */
  void whilePaused(Node node) {
    world.trace.nest(disasters::maybeStrikeDuringCall);
    if (!node.isDeposed() && world.chance(0.8)) {
      world.trace.nest(controllers::elect);
    }
    meanwhile();
  }

  /** The request reaches whichever controller leads at some later step. */
  void sendLate(Consumer<Node> request) {
    world.lateMessages.add(() -> controllers.leader().ifPresent(request));
  }

  void deliverLateMessage() {
    if (!world.lateMessages.isEmpty()) {
      world.trace.note(Event.LATE_MESSAGE);
      world.lateMessages.remove(world.below(world.lateMessages.size())).run();
    }
  }

  void pass(Duration time) {
    world.pass(time);
    minions.forEach(SimulatedMinion::beat);
  }

  private void passTime() {
    pass(world.pick(WAITS));
    if (world.chance(0.7)) {
      controllers.leader().ifPresent(Node::tick);
    }
  }

  private void steps(int count) {
    for (int step = 0; step < count && stepsLeft > 0; step++) {
      stepsLeft--;
      controllers.maybeStrike();
      disasters.maybeStrike();
      if (controllers.leader().isEmpty() && world.chance(0.5)) {
        deliverLateMessage();
      }
      if (world.chance(0.7)) {
        controllers.keepALeader();
      }
      world.pick(actions).run();
      controllers.leader().ifPresent(this::watchTasks);
    }
  }

  private void add(int weight, Runnable action) {
    actions.addAll(Collections.nCopies(weight, action));
  }

  /** While the tables are lost, all that a user can do is to restore them. */
  private void addRequest(int weight, UserRequest request) {
    add(
        weight,
        () ->
            controllers
                .leader()
                .ifPresent(
                    judge.awaitsRestore() ? disasters::restore : request.on(world.pick(tables))));
  }
}
