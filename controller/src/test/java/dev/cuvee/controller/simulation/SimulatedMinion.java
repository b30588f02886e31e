package dev.cuvee.controller.simulation;

import dev.cuvee.controller.queue.tasks.MinionSession;
import dev.cuvee.controller.simulation.Node.Answer;
import dev.cuvee.controller.simulation.SimulatedAttempt.Progress;
import dev.cuvee.proto.ControllerMessage;
import dev.cuvee.proto.Failure;
import dev.cuvee.proto.Heartbeat;
import dev.cuvee.proto.Hello;
import dev.cuvee.proto.client.WorkVersion;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;

/** A minion's side of its stream to the leader, as {@code WorkLoop} keeps it. */
final class SimulatedMinion {
  private static final int SLOTS = 2;

  /** Messages keep their order, and wait here until the minion reads them. */
  private final class Link implements MinionSession.Outbox {
    final Node node;
    final Queue<ControllerMessage> inbox = new ArrayDeque<>();
    MinionSession session;
    boolean closed;

    Link(Node node) {
      this.node = node;
    }

    @Override
    public void send(ControllerMessage message) {
      inbox.add(message);
    }

    @Override
    public void close(String reason) {
      world.trace.note(" ", name, reason.contains("lease") ? Event.LEASE_EXPIRED : "is cut off");
      closed = true;
    }
  }

  private final Simulation simulation;
  private final World world;
  private final String name;
  private final List<SimulatedAttempt> attempts = new ArrayList<>();
  private final Set<SimulatedAttempt> calling = new HashSet<>();
  private long process;
  private int stalledSteps;
  private Link link;
  private Node knownLeader;

  SimulatedMinion(Simulation simulation, String name) {
    this.simulation = simulation;
    this.name = name;
    world = simulation.world;
    process = world.nextId();
  }

  void step() {
    if (stalledSteps > 0) {
      stalledSteps--;
    } else if (world.strikes(Event.MINION_KILLED, 0.02, name)) {
      attempts.clear();
      process = world.nextId();
      breakStream();
    } else if (world.strikes(Event.STREAM_BROKEN, 0.04, name)) {
      breakStream();
    } else if (world.strikes(Event.MINION_STALLED, 0.04, name)) {
      stalledSteps = 3 + world.below(15);
    } else {
      connect();
      // A call that is under way does not wait for the news on the stream.
      if (attempts.isEmpty() || world.chance(0.7)) {
        readInbox();
      }
      world.withOneOf(
          attempts.stream().filter(attempt -> !calling.contains(attempt)).toList(), this::advance);
    }
  }

  void beat() {
    if (stalledSteps == 0 && isConnected()) {
      link.node.queue.heartbeat(link.session, Heartbeat.getDefaultInstance());
    }
  }

  boolean isIdle() {
    return stalledSteps == 0 && attempts.isEmpty() && isConnected() && link.inbox.isEmpty();
  }

  private boolean isConnected() {
    return link != null && link.session != null && !link.closed && !link.node.isDead();
  }

  /** The controller notices at once, later, or only by the lease. */
  private void breakStream() {
    Link broken = link;
    boolean wasConnected = isConnected();
    link = null;
    if (wasConnected) {
      Runnable notice = () -> broken.node.call(() -> broken.node.queue.disconnect(broken.session));
      switch (world.below(3)) {
        case 0 -> notice.run();
        case 1 -> world.lateMessages.add(notice);
        default -> {}
      }
    }
  }

  private void connect() {
    Node leader = simulation.controllers.leader().orElse(null);
    if (leader == null || (isConnected() && (link.node == leader || world.chance(0.5)))) {
      return;
    }
    Hello.Builder hello =
        Hello.newBuilder()
            .setInstance(name)
            .setSession("process-" + process)
            .setSlots(SLOTS)
            .setWorkVersion(WorkVersion.CURRENT)
            .addAllTaskTypes(Node.TYPES.names());
    attempts.forEach(attempt -> hello.addRunning(attempt.id));
    world.trace.note(name, "connects to", leader);
    Link fresh = new Link(leader);
    link = fresh;
    knownLeader = leader;
    leader.call(() -> fresh.session = leader.queue.connect(hello.build(), fresh));
  }

  private void readInbox() {
    while (isConnected() && !link.inbox.isEmpty()) {
      ControllerMessage message = link.inbox.remove();
      if (message.hasAssignment()) {
        attempts.add(new SimulatedAttempt(simulation, message.getAssignment()));
      } else if (message.hasCancel()) {
        attempts.removeIf(attempt -> attempt.id.equals(message.getCancel()));
      }
    }
  }

  private void advance(SimulatedAttempt attempt) {
    calling.add(attempt);
    Progress progress = knownLeader == null ? Progress.GOES_ON : attempt.advance(knownLeader);
    calling.remove(attempt);
    if (progress != Progress.GOES_ON && attempts.remove(attempt) && progress == Progress.FAILED) {
      reportFailure(attempt);
    }
  }

  /** If the message is lost, so is the stream, and the next hello tells the leader. */
  private void reportFailure(SimulatedAttempt attempt) {
    Failure failure = Failure.newBuilder().setAttempt(attempt.id).setReason("It failed").build();
    Link used = link;
    boolean told =
        isConnected() && used.node.call(() -> used.node.queue.fail(failure)) == Answer.DONE;
    if (!told && used != null) {
      used.closed = true;
    }
  }
}
