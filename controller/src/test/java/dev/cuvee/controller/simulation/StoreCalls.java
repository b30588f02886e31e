package dev.cuvee.controller.simulation;

import java.io.IOException;
import java.util.Map;

/** One controller's calls to the deep store. Each can fail, and other steps can run in it. */
final class StoreCalls {
  interface Call<T> {
    T make() throws IOException;
  }

  /** Where a file lies, or goes. */
  interface Place {
    Map<String, Shelf.File> in(Shelf shelf);
  }

  private final Simulation simulation;
  private final World world;
  private final Node node;

  StoreCalls(Simulation simulation, Node node) {
    this.simulation = simulation;
    this.node = node;
    world = simulation.world;
  }

  <T> T make(String what, Call<T> call) throws IOException {
    return make(what, call, /* mayOverlap= */ true);
  }

  /** For a call under a lock that keeps the controller's other requests out. */
  <T> T makeAlone(String what, Call<T> call) throws IOException {
    return make(what, call, /* mayOverlap= */ false);
  }

  /** Does nothing if the file is not there. */
  void move(Object kind, String tableName, String name, Place from, Place to) throws IOException {
    Table table = simulation.table(tableName);
    make(
        kind + " " + name,
        () -> {
          Shelf.File file = from.in(table.shelf).remove(name);
          if (file != null) {
            to.in(table.shelf).put(name, file.movedAt(world.clocks.ofStore.instant()));
            world.trace.note(" ", node, kind, name);
            if (Event.REMOVALS.contains(kind) && node.hasEmptyCatalog()) {
              throw new Violation("%s removed %s before its catalog was restored", node, name);
            }
            simulation.judge.filesChanged(table);
          }
          return file;
        });
  }

  private <T> T make(String what, Call<T> call, boolean mayOverlap) throws IOException {
    node.reach(Event.CRASH_BEFORE_STORE_CALL, what, mayOverlap);
    if (world.strikes(Event.STORE_CALL_FAILED, 0.01, what)) {
      throw new IOException("The deep store failed");
    }
    T result = call.make();
    node.reach(Event.CRASH_AFTER_STORE_CALL, what, mayOverlap);
    if (world.strikes(Event.STORE_REPLY_LOST, 0.01, what)) {
      throw new IOException("The deep store did not answer");
    }
    return result;
  }
}
