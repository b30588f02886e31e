package dev.cuvee.controller.simulation;

import com.google.common.base.Splitter;
import dev.cuvee.controller.state.backup.Restore;
import dev.cuvee.controller.state.backup.StoreOwnership;
import dev.cuvee.controller.state.zookeeper.MemoryZnodes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The loss of all of ZooKeeper's data, and the operator who then restores from the deep store. */
final class Disasters {
  private final Simulation simulation;
  private final World world;
  private final Set<String> deletedByUser = new HashSet<>();
  private MemoryZnodes zooKeeper = new MemoryZnodes();

  Disasters(Simulation simulation) {
    this.simulation = simulation;
    world = simulation.world;
  }

  MemoryZnodes zooKeeper() {
    return zooKeeper;
  }

  void maybeStrike() {
    if (world.strikes(Event.ZOOKEEPER_LOST, 0.008, "")) {
      loseZooKeeper();
    }
  }

  /** A controller has paused in the middle of a call, so its work is half done. */
  void maybeStrikeDuringCall() {
    if (world.strikes(Event.ZOOKEEPER_LOST, 0.2, "during that call")) {
      loseZooKeeper();
      simulation.controllers.leader().ifPresent(this::restore);
    }
  }

  /** The controllers and minions run on, with all that they have in memory. */
  private void loseZooKeeper() {
    zooKeeper = new MemoryZnodes();
    simulation.judge.catalogLost();
    if (world.chance(0.7)) {
      simulation.controllers.elect();
    }
  }

  void restore(Node node) {
    world.trace.note("user restores at", node);
    node.request(
        () -> {
          Restore.Report report = node.restore.fromStore(Set.of());
          world.trace.note(" ", Event.RESTORED, report);
          // A paused leader's late journal entry, which nobody was told of, may name a file that a
          // restore had set aside and the user then deleted.
          if (report.missingFiles() > missingByUser(report)) {
            throw new Violation("The restore lacks files: %s", report.notes());
          }
          if (report.missingFiles() > 0) {
            world.trace.note("user adopts the store at", node);
            node.catalog.update(StoreOwnership::adopt);
          }
        });
  }

  private long missingByUser(Restore.Report report) {
    return report.notes().stream()
        .filter(note -> note.contains(" lacks "))
        .flatMap(note -> Splitter.on(", ").splitToStream(note.replaceAll(".*: ", "")))
        .filter(deletedByUser::contains)
        .count();
  }

  /** An erasure waits until the operator has dealt with the files that a restore set aside. */
  void deleteSetAside() {
    for (Table table : simulation.tables) {
      if (!table.shelf.setAside.isEmpty()) {
        world.trace.note("user deletes", List.copyOf(table.shelf.setAside.keySet()));
        deletedByUser.addAll(table.shelf.setAside.keySet());
        table.shelf.setAside.clear();
      }
    }
  }
}
