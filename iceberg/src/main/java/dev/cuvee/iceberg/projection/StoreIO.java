package dev.cuvee.iceberg.projection;

import com.google.common.base.Strings;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.protobuf.UnsafeByteOperations;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.StoreFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * A table's metadata folder, for one update by one thread. New files wait in memory, so that many
 * can be stored at once, and those that Iceberg discards are never stored.
 */
final class StoreIO implements FileIO {
  private static final long serialVersionUID = 1;
  private static final long CACHE_BYTES = 16 << 20;
  private static final int FILES_AT_ONCE = 64;

  private final DeepStore store;
  private final StoreFolder folder;
  private final Map<String, InMemoryOutputFile> waiting = new HashMap<>();
  private final List<String> written = new ArrayList<>();
  private final Cache<String, byte[]> recent =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(CACHE_BYTES)
          .weigher((String name, byte[] content) -> content.length)
          .build();

  StoreIO(DeepStore store, StoreFolder folder) {
    this.store = store;
    this.folder = folder;
  }

  /** Iceberg takes a location as it is, so it must have no percent escapes. */
  static String location(URI uri) {
    return uri.getScheme() + "://" + Strings.nullToEmpty(uri.getAuthority()) + uri.getPath();
  }

  static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  DeepStore store() {
    return store;
  }

  String locationOf(String name) {
    return location(folder.uri(name));
  }

  @Override
  public InputFile newInputFile(String location) {
    String name = nameOf(location);
    InMemoryOutputFile unstored = waiting.get(name);
    return new InMemoryInputFile(location, unstored != null ? unstored.toByteArray() : read(name));
  }

  private byte[] read(String name) {
    byte[] content = recent.getIfPresent(name);
    if (content == null) {
      try {
        content = folder.read(name).toByteArray();
      } catch (NoSuchFileException e) {
        throw new NotFoundException(e, "The metadata file %s is gone", name);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      recent.put(name, content);
    }
    return content;
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return waiting.computeIfAbsent(nameOf(location), name -> new InMemoryOutputFile(location));
  }

  /** Only {@link MetadataSweep} deletes what has been stored. */
  @Override
  public void deleteFile(String location) {
    waiting.remove(nameOf(location));
  }

  /** Call it between snapshots, when no file is open. */
  void storeIfFull() throws IOException {
    if (waiting.size() >= FILES_AT_ONCE) {
      storeAll();
    }
  }

  void storeAll() throws IOException {
    written.addAll(waiting.keySet());
    store.forEach(
        List.copyOf(waiting.values()),
        file -> {
          byte[] content = file.toByteArray();
          folder.write(nameOf(file.location()), UnsafeByteOperations.unsafeWrap(content));
          recent.put(nameOf(file.location()), content);
        });
    waiting.clear();
  }

  /** Removes the files of an update that the catalog did not take. */
  void discard() throws IOException {
    store.forEach(written, folder::delete);
  }
}
