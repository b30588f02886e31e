package dev.cuvee.controller.simulation;

import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.deepstore.RecoveryArea;
import dev.cuvee.controller.state.deepstore.StoreFolder;
import dev.cuvee.controller.state.segments.StoredFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One controller's way to the tables' shelves. */
final class SimulatedDeepStore implements DeepStore {

  private final Simulation simulation;
  private final StoreCalls calls;

  SimulatedDeepStore(Simulation simulation, Node node) {
    this.simulation = simulation;
    calls = new StoreCalls(simulation, node);
  }

  @Override
  public List<StoredFile> put(String table, String tableId, List<NewFile> files)
      throws IOException {
    return inBulk(files, file -> calls.make("put", () -> shelf(table).put(file)));
  }

  @Override
  public List<ListedFile> list(String table, String tableId) throws IOException {
    return calls.make("list", () -> listing(shelf(table).folder));
  }

  @Override
  public List<ListedFile> listTrash(String table) throws IOException {
    return calls.make("listTrash", () -> listing(shelf(table).trash));
  }

  @Override
  public SeekableByteChannel open(String table, String file) throws IOException {
    return Files.newByteChannel(calls.make("open " + file, () -> shelf(table).find(file).local()));
  }

  @Override
  public void delete(String table, String file) throws IOException {
    calls.move(Event.FILE_DELETED, table, file, shelf -> shelf.folder, shelf -> new HashMap<>());
  }

  @Override
  public void moveToTrash(String table, String file) throws IOException {
    calls.move(Event.FILE_TRASHED, table, file, shelf -> shelf.folder, shelf -> shelf.trash);
  }

  @Override
  public void restoreFromTrash(String table, String file) throws IOException {
    calls.move("takes from the trash", table, file, shelf -> shelf.trash, shelf -> shelf.folder);
  }

  @Override
  public List<String> duplicate(String table, String tableId, List<String> files)
      throws IOException {
    return inBulk(
        files, file -> calls.make("duplicate " + file, () -> shelf(table).duplicate(file)));
  }

  @Override
  public void purge(String table, String file) throws IOException {
    calls.move(Event.TRASH_EMPTIED, table, file, shelf -> shelf.trash, shelf -> new HashMap<>());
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
    return new SimulatedRecoveryArea(simulation, calls);
  }

  /** No Iceberg reader takes part, so the folder is always empty. */
  @Override
  public StoreFolder icebergFolder(String table, String tableId) {
    try {
      return new LocalDeepStore(simulation.emptyFolder, InstantSource.system())
          .icebergFolder(table, tableId);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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

  private static List<ListedFile> listing(Map<String, Shelf.File> files) {
    return files.entrySet().stream()
        .map(file -> new ListedFile(file.getKey(), file.getValue().since()))
        .toList();
  }
}
