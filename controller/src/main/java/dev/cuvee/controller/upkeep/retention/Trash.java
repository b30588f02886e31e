package dev.cuvee.controller.upkeep.retention;

import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Deletes the files in a table's trash for good. */
final class Trash {
  private final DeepStore store;

  Trash(DeepStore store) {
    this.store = store;
  }

  /** Deletes what has been there since this time or longer. Returns the files that stay. */
  Set<String> emptyThrough(String table, Instant time) throws IOException {
    List<ListedFile> files = store.listTrash(table);
    delete(table, files.stream().filter(file -> !file.since().isAfter(time)).toList());
    return files.stream()
        .filter(file -> file.since().isAfter(time))
        .map(ListedFile::name)
        .collect(Collectors.toSet());
  }

  /** Returns how many files went. */
  int empty(String table) throws IOException {
    List<ListedFile> files = store.listTrash(table);
    delete(table, files);
    return files.size();
  }

  private void delete(String table, List<ListedFile> files) throws IOException {
    store.forEach(files, file -> store.purge(table, file.name()));
  }
}
