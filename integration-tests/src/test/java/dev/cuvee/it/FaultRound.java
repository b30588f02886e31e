package dev.cuvee.it;

import static dev.cuvee.it.ComposeCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.client.ControllerClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Strikes one container after another under a workload, and then lets the cluster settle. */
final class FaultRound {
  private static final int LONGEST_DRAWN_HOLD_MS = 8_000;

  private record Blow(Fault fault, String role) {}

  private final ComposeCluster cluster;
  private final Workload workload;
  private final Random random;

  FaultRound(ComposeCluster cluster, Workload workload, long seed) {
    this.cluster = cluster;
    this.workload = workload;
    random = new Random(seed);
  }

  void run(int faults) throws Exception {
    awaitNewRowsMerged("a first merge", Duration.ZERO);
    List<Blow> deck = new ArrayList<>();
    for (int number = 1; number <= faults; number++) {
      if (deck.isEmpty()) {
        deck.addAll(shuffledDeck());
      }
      Blow blow = deck.remove(0);
      Node node = victim(blow.role());
      String name = "Fault %s, %s of %s".formatted(number, blow.fault(), node.service());
      blow.fault().strike(node, cluster.network());
      try {
        awaitNewRowsMerged(name, Duration.ofMillis(random.nextInt(LONGEST_DRAWN_HOLD_MS)));
      } finally {
        System.out.println(name + ": " + workload);
        blow.fault().heal(node, cluster.network());
      }
      patiently("recovery from " + name).ignoreExceptions().until(node::passesHealthCheck);
    }
    settle();
    System.out.println("Settled: " + workload);
  }

  /** Every fault befalls every role once before any is repeated. */
  private List<Blow> shuffledDeck() {
    List<Blow> deck = new ArrayList<>();
    for (Fault fault : Fault.values()) {
      List.of("minion", "controller", "zookeeper").forEach(role -> deck.add(new Blow(fault, role)));
    }
    Collections.shuffle(deck, random);
    return deck;
  }

  private Node victim(String role) {
    List<Node> nodes = cluster.nodes(role);
    return role.equals("controller") ? cluster.leader() : nodes.get(random.nextInt(nodes.size()));
  }

  /** Shows that loading, merging and reading all work from now on. */
  private void awaitNewRowsMerged(String what, Duration atLeast) {
    long before = workload.sentRows();
    patiently(what).pollDelay(atLeast).until(() -> workload.mergedRows() > before);
  }

  private void settle() throws Exception {
    workload.stopLoading();
    patiently("all rows merged").until(workload::isAllMerged);
    Node controller = cluster.leader();
    ControllerClient rest = new ControllerClient(controller.url());
    patiently("no open task and no stray file")
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              assertThat(rest.get("/tasks/MergeRollupTask/events/state"))
                  .isNotEmpty()
                  .extracting(JsonNode::asText)
                  .doesNotContain("NOT_STARTED", "IN_PROGRESS");
              String files =
                  controller
                      .execInContainer("find", "/data", "-type", "f", "-path", "*/events/*")
                      .getStdout();
              assertThat(files.lines().map(path -> "file://" + path))
                  .containsExactlyInAnyOrderElementsOf(
                      rest.get("/tables/events/snapshot").findValuesAsText("uri"));
            });
    assertThat(workload.isAllMerged()).isTrue();
  }
}
