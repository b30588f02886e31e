package dev.cuvee.controller.state.backup;

import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.deepstore.DirectAccess;
import dev.cuvee.controller.state.deepstore.RecoveryArea;
import dev.cuvee.controller.state.deepstore.StoreFolder;
import dev.cuvee.controller.state.segments.StoredFile;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOFunction;

/** A deep store that removes a file only once a restore can do without it. */
record GuardedStore(DeepStore store, Backups backups) implements DeepStore {
  @Override
  public List<StoredFile> put(String table, String tableId, List<NewFile> files)
      throws IOException {
    return store.put(table, tableId, files);
  }

  @Override
  public List<ListedFile> list(String table, String tableId) throws IOException {
    return store.list(table, tableId);
  }

  @Override
  public SeekableByteChannel open(String table, String file) throws IOException {
    return store.open(table, file);
  }

  @Override
  public URI uri(String table, String file) {
    return store.uri(table, file);
  }

  @Override
  public Optional<Path> localFolder(String table) {
    return store.localFolder(table);
  }

  @Override
  public <T, R> List<R> inBulk(List<T> items, IOFunction<T, R> work) throws IOException {
    return store.inBulk(items, work);
  }

  @Override
  public Optional<DirectAccess> direct() {
    return store.direct();
  }

  @Override
  public void abortUploadsBefore(Instant cutoff) throws IOException {
    store.abortUploadsBefore(cutoff);
  }

  @Override
  public List<String> unfinishedUploads(String table) throws IOException {
    return store.unfinishedUploads(table);
  }

  @Override
  public void abortUploads(String table, List<String> files) throws IOException {
    store.abortUploads(table, files);
  }

  @Override
  public void delete(String table, String file) throws IOException {
    if (backups.mayRemove(table, file, /* forGood= */ true)) {
      store.delete(table, file);
    }
  }

  @Override
  public void moveToTrash(String table, String file) throws IOException {
    if (backups.mayRemove(table, file, /* forGood= */ false)) {
      store.moveToTrash(table, file);
    }
  }

  @Override
  public void restoreFromTrash(String table, String file) throws IOException {
    store.restoreFromTrash(table, file);
  }

  @Override
  public List<String> duplicate(String table, String tableId, List<String> files)
      throws IOException {
    return store.duplicate(table, tableId, files);
  }

  @Override
  public RecoveryArea recovery() {
    return store.recovery();
  }

  @Override
  public StoreFolder icebergFolder(String table, String tableId) {
    return store.icebergFolder(table, tableId);
  }

  @Override
  public void mark(String id) throws IOException {
    store.mark(id);
  }

  @Override
  public boolean hasMark(String id) throws IOException {
    return store.hasMark(id);
  }

  @Override
  public List<String> tablesInTrash() throws IOException {
    return store.tablesInTrash();
  }

  @Override
  public List<ListedFile> listTrash(String table) throws IOException {
    return store.listTrash(table);
  }

  @Override
  public void purge(String table, String file) throws IOException {
    if (backups.mayRemove(table, file, /* forGood= */ true)) {
      backups.release(table, file);
      store.purge(table, file);
    }
  }
}
