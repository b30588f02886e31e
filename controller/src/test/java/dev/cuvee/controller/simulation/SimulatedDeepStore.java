package dev.cuvee.controller.simulation;

import dev.cuvee.controller.store.DeepStore;
import dev.cuvee.controller.store.DeepStore.ListedFile;
import dev.cuvee.controller.store.DeepStore.NewFile;
import dev.cuvee.controller.store.DeepStore.StoredFile;
import dev.cuvee.controller.store.RecoveryArea;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One controller's way to the tables' shelves. Each call can fail, and other steps can run in it.
 */
final class SimulatedDeepStore implements DeepStore {
  private final World world;
  private final Simulation simulation;
  private final Node node;

  SimulatedDeepStore(Simulation simulation, Node node) {
    this.simulation = simulation;
    world = simulation.world;
    this.node = node;
  }

  private interface Call<T> {
    T make() throws IOException;
  }

  @Override
  public List<StoredFile> put(String table, String tableId, List<NewFile> files)
      throws IOException {
    return inBulk(files, file -> call("put", () -> shelf(table).put(file)));
  }

  @Override
  public List<ListedFile> list(String table, String tableId) throws IOException {
    return call("list", () -> listing(shelf(table).folder));
  }

  @Override
  public List<ListedFile> listTrash(String table) throws IOException {
    return call("listTrash", () -> listing(shelf(table).trash));
  }

  @Override
  public SeekableByteChannel open(String table, String file) throws IOException {
    return Files.newByteChannel(call("open " + file, () -> shelf(table).find(file).local()));
  }

  @Override
  public void delete(String table, String file) throws IOException {
    move(Event.FILE_DELETED, table, file, shelf(table).folder, new HashMap<>());
  }

  @Override
  public void moveToTrash(String table, String file) throws IOException {
    move(Event.FILE_TRASHED, table, file, shelf(table).folder, shelf(table).trash);
  }

  @Override
  public void restoreFromTrash(String table, String file) throws IOException {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<String> duplicate(String table, String tableId, List<String> files)
      throws IOException {
    return inBulk(files, file -> call("duplicate " + file, () -> shelf(table).duplicate(file)));
  }

  @Override
  public void purge(String table, String file) throws IOException {
    move(Event.TRASH_EMPTIED, table, file, shelf(table).trash, new HashMap<>());
  }

  @Override
  public List<String> tablesInTrash() {
    return simulation.tables.stream().map(table -> table.name).toList();
  }

  @Override
  public Optional<Path> localFolder(String table) {
    return Optional.empty();
  }

  @Override
  public URI uri(String table, String file) {
    return URI.create(file);
  }

  @Override
  public RecoveryArea recovery() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void mark(String id) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean hasMark(String id) {
    throw new UnsupportedOperationException();
  }

  private Shelf shelf(String table) {
    return simulation.table(table).shelf;
  }

  private void move(
      Event event,
      String table,
      String name,
      Map<String, Shelf.File> from,
      Map<String, Shelf.File> to)
      throws IOException {
    call(
        event + " " + name,
        () -> {
          Shelf.File file = from.remove(name);
          if (file != null) {
            to.put(name, file.movedAt(world.clocks.ofStore.instant()));
            world.trace.note(" ", node, event, name);
            simulation.judge.filesChanged(simulation.table(table));
          }
          return file;
        });
  }

  private <T> T call(String what, Call<T> call) throws IOException {
    node.reach(Event.CRASH_BEFORE_STORE_CALL, what);
    if (world.strikes(Event.STORE_CALL_FAILED, 0.01, what)) {
      throw new IOException("The deep store failed");
    }
    T result = call.make();
    node.reach(Event.CRASH_AFTER_STORE_CALL, what);
    if (world.strikes(Event.STORE_REPLY_LOST, 0.01, what)) {
      throw new IOException("The deep store did not answer");
    }
    return result;
  }

  private static List<ListedFile> listing(Map<String, Shelf.File> files) {
    return files.entrySet().stream()
        .map(file -> new ListedFile(file.getKey(), file.getValue().since()))
        .toList();
  }
}
