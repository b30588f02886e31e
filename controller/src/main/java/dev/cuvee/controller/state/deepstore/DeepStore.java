package dev.cuvee.controller.state.deepstore;

import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.format.segment.FileChecksum;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;

/**
 * Immutable files, in one folder per table (named without _OFFLINE), and a trash beside them. It is
 * safe from many threads. A table or file name that could lead outside its folder is an {@link
 * dev.cuvee.format.InvalidInputException}.
 */
public interface DeepStore {
  /** A finished local file, and the segment that it will be. */
  record NewFile(String segmentName, Path path) {}

  /** A file in a listing, and when it came to the folder that was listed. */
  record ListedFile(String name, Instant since) {}

  /**
   * Moves the local files into the store. Returns them in the same order, once they are durable.
   */
  List<StoredFile> put(String table, String tableId, List<NewFile> files) throws IOException;

  /**
   * The files in a table's folder that were put for this id. Those of an earlier table of that
   * name, or of one in another cluster, are left out.
   */
  List<ListedFile> list(String table, String tableId) throws IOException;

  /**
   * Opens a file, even one in the trash, so that a reader of an older snapshot can finish.
   *
   * @throws java.nio.file.NoSuchFileException if it is in neither place
   */
  SeekableByteChannel open(String table, String file) throws IOException;

  /** Whether {@link #open} would give a file of this size. */
  default boolean has(String table, String file, long bytes) throws IOException {
    try (SeekableByteChannel content = open(table, file)) {
      return content.size() == bytes;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private boolean hasIntact(String table, SegmentRecord segment) throws IOException {
    try (SeekableByteChannel content = open(table, segment.getFile())) {
      return FileChecksum.matches(content, segment.getBytes(), segment.getCrc());
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  /** Those of the segments whose files are missing or damaged. It reads every byte. */
  default List<SegmentRecord> lostAmong(String table, List<SegmentRecord> segments)
      throws IOException {
    List<Boolean> intact = inBulk(segments, segment -> hasIntact(table, segment));
    return IntStream.range(0, segments.size())
        .filter(i -> !intact.get(i))
        .mapToObj(segments::get)
        .toList();
  }

  /** Where an outside reader finds a file that is not in the trash. */
  URI uri(String table, String file);

  /** The folder that holds a table's files, if they are on this machine's file system. */
  Optional<Path> localFolder(String table);

  /**
   * Does the work, which calls this store, for each item, and returns the results in order. A store
   * that is slow to answer does several at once, so the work must be safe from many threads.
   */
  default <T, R> List<R> inBulk(List<T> items, IOFunction<T, R> work) throws IOException {
    List<R> results = new ArrayList<>();
    for (T item : items) {
      results.add(work.apply(item));
    }
    return results;
  }

  /** As {@link #inBulk}, without results. */
  default <T> void forEach(List<T> items, IOConsumer<T> action) throws IOException {
    inBulk(
        items,
        item -> {
          action.accept(item);
          return item;
        });
  }

  /** Present if other processes can move bytes to and from the store without the controller. */
  default Optional<DirectAccess> direct() {
    return Optional.empty();
  }

  /** Deletes the parts of unfinished uploads that began before the cutoff. */
  default void abortUploadsBefore(Instant cutoff) throws IOException {}

  /** The files in a table's folder or its trash of which the store holds only parts. */
  default List<String> unfinishedUploads(String table) throws IOException {
    return List.of();
  }

  /** Drops the parts of these {@link #unfinishedUploads}. */
  default void abortUploads(String table, List<String> files) throws IOException {}

  /** Deletes a file that the catalog never named, if it exists. */
  void delete(String table, String file) throws IOException;

  /** Moves a file, if it exists, to {@code Deleted_Segments/<table>/}. */
  void moveToTrash(String table, String file) throws IOException;

  /** Moves many files likewise, in any order. */
  default void moveAllToTrash(String table, List<String> files) throws IOException {
    forEach(files, file -> moveToTrash(table, file));
  }

  /** Undoes {@link #moveToTrash}, if the file is in the trash. */
  void restoreFromTrash(String table, String file) throws IOException;

  /**
   * Copies files, even from the trash, to new names in the table's folder, as if they had just been
   * put. Returns the names in the same order once durable. A failure may leave orphans.
   *
   * @throws java.nio.file.NoSuchFileException if one is in neither place
   */
  List<String> duplicate(String table, String tableId, List<String> files) throws IOException;

  RecoveryArea recovery();

  /** Where a table's Iceberg metadata is, inside the table's folder. */
  StoreFolder icebergFolder(String table, String tableId);

  /** Durably writes the file that says which cluster the store belongs to. */
  void mark(String id) throws IOException;

  boolean hasMark(String id) throws IOException;

  /** The tables that have a folder in the trash, dropped ones included. */
  List<String> tablesInTrash() throws IOException;

  List<ListedFile> listTrash(String table) throws IOException;

  /** Deletes a file from the trash, if it is there. */
  void purge(String table, String file) throws IOException;
}
