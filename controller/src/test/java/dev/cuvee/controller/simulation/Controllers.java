package dev.cuvee.controller.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The controller processes, and the election among them. */
final class Controllers {
  private static final int COUNT = 3;

  private final Simulation simulation;
  private final World world;
  private final List<Node> nodes = new ArrayList<>();
  private Node elected;
  private boolean lateWinner;

  Controllers(Simulation simulation) {
    this.simulation = simulation;
    world = simulation.world;
  }

  /** The elected controller, if it can take a request. */
  Optional<Node> leader() {
    return Optional.ofNullable(elected).filter(node -> node.isAwake() && node.thinksItLeads());
  }

  /** Now and then, one that has not yet noticed that it was deposed. */
  Optional<Node> supposedLeader() {
    List<Node> claimants =
        nodes.stream().filter(node -> node.isAwake() && node.thinksItLeads()).toList();
    return claimants.isEmpty() || world.chance(0.7) ? leader() : Optional.of(world.pick(claimants));
  }

  /** Replaces a leader that has died or resigned. A paused one is waited for. */
  void keepALeader() {
    if (leader().isEmpty() && (elected == null || elected.isDead() || elected.isAwake())) {
      elect();
    }
  }

  /** The winner may have led before, and then still has all that it kept in memory. */
  void elect() {
    nodes.removeIf(Node::isDead);
    while (nodes.size() < COUNT) {
      nodes.add(new Node(simulation));
    }
    nodes.forEach(Node::depose);
    Node winner = world.pick(nodes.stream().filter(Node::isAwake).toList());
    elected = winner;
    winner.beginTerm();
    lateWinner |= elected != winner;
  }

  void maybeStrike() {
    world.clocks.maybeStep(elected.clock);
    if (world.strikes(Event.LEADER_DEPOSED, 0.01, elected)) {
      elect();
    } else if (world.strikes(Event.LEADER_KILLED, 0.005, elected)) {
      elected.kill();
    } else if (world.chance(0.03)) {
      endDeposedTerms();
    }
  }

  /** A winner that was paused may have fenced its successor, who learns so only by writing. */
  void calmDown() {
    if (lateWinner) {
      elect();
    }
    endDeposedTerms();
    keepALeader();
  }

  private void endDeposedTerms() {
    nodes.stream().filter(node -> node.isDeposed() && node.isAwake()).forEach(Node::endTerm);
  }
}
