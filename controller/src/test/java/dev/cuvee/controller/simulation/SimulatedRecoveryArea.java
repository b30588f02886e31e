package dev.cuvee.controller.simulation;

import com.google.protobuf.ByteString;
import dev.cuvee.controller.state.deepstore.RecoveryArea;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One controller's way to the catalog's backups and journal, and to the files set aside. */
final class SimulatedRecoveryArea implements RecoveryArea {
  private final Simulation simulation;
  private final StoreCalls calls;
  private final Map<String, ByteString> files;

  SimulatedRecoveryArea(Simulation simulation, StoreCalls calls) {
    this.simulation = simulation;
    this.calls = calls;
    files = simulation.backupFiles;
  }

  @Override
  public void write(String name, ByteString content) throws IOException {
    calls.makeAlone(
        "write " + name,
        () -> {
          simulation.world.trace.note(
              " ", name.endsWith("backup") ? Event.BACKUP_WRITTEN : Event.JOURNAL_WRITTEN, name);
          simulation.judge.backupWritten();
          return files.put(name, content);
        });
  }

  @Override
  public ByteString read(String name) throws IOException {
    return calls
        .makeAlone("read " + name, () -> Optional.ofNullable(files.get(name)))
        .orElseThrow(() -> new NoSuchFileException(name));
  }

  @Override
  public List<String> list() throws IOException {
    return calls.makeAlone("list backups", () -> List.copyOf(files.keySet()));
  }

  @Override
  public void delete(String name) throws IOException {
    calls.makeAlone("delete " + name, () -> files.remove(name));
  }

  @Override
  public void setAside(String table, String file) throws IOException {
    calls.move(Event.FILE_SET_ASIDE, table, file, shelf -> shelf.folder, shelf -> shelf.setAside);
  }

  @Override
  public void takeBack(String table, String file) throws IOException {
    calls.move("takes back", table, file, shelf -> shelf.setAside, shelf -> shelf.folder);
  }

  @Override
  public List<String> listSetAside(String table) throws IOException {
    return calls.make(
        "listSetAside", () -> List.copyOf(simulation.table(table).shelf.setAside.keySet()));
  }

  @Override
  public boolean holdsSegments() throws IOException {
    return calls.makeAlone(
        "holdsSegments",
        () -> simulation.tables.stream().anyMatch(table -> !table.shelf.allFiles().isEmpty()));
  }
}
