package dev.cuvee.controller.state.deepstore;

import static dev.cuvee.controller.state.deepstore.FileNames.TRASH;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.format.segment.FileChecksum;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A deep store in a local or mounted folder. */
public final class LocalDeepStore implements DeepStore {

  private final Path root;
  private final InstantSource clock;

  public LocalDeepStore(Path root, InstantSource clock) throws IOException {
    this.root = Files.createDirectories(root.toAbsolutePath().normalize());
    this.clock = clock;
  }

  @Override
  public List<StoredFile> put(String table, String tableId, List<NewFile> files)
      throws IOException {
    Path folder = folder(table);
    Folders.createDurably(folder);
    List<StoredFile> stored = new ArrayList<>();
    ByteBuffer buffer = ByteBuffer.allocate(64 << 10);
    List<Path> targets = new ArrayList<>();
    try {
      for (NewFile file : files) {
        String name = FileNames.unique(file.segmentName(), tableId);
        Path target = folder.resolve(name);
        targets.add(target);
        Files.setLastModifiedTime(file.path(), FileTime.from(clock.instant()));
        // Move first: across file systems a move is a copy, and it is the copy that must be synced.
        stored.add(checksumAndSync(Files.move(file.path(), target), name, buffer));
      }
      Folders.sync(folder);
    } catch (IOException e) {
      // The caller never learns these names, so it could not remove the files.
      for (Path target : targets) {
        Files.deleteIfExists(target);
      }
      throw e;
    }
    return stored;
  }

  @Override
  public SeekableByteChannel open(String table, String file) throws IOException {
    try {
      return FileChannel.open(path(table, file));
    } catch (NoSuchFileException e) {
      return FileChannel.open(trashPath(table, file));
    }
  }

  @Override
  public URI uri(String table, String file) {
    return path(table, file).toUri();
  }

  @Override
  public Optional<Path> localFolder(String table) {
    return Optional.of(folder(table));
  }

  @Override
  public void delete(String table, String file) throws IOException {
    Files.deleteIfExists(path(table, file));
  }

  @Override
  public void moveToTrash(String table, String file) throws IOException {
    Path source = path(table, file);
    if (Files.exists(source)) {
      Files.createDirectories(trashFolder(table));
      // The modification time tells how long the file has been in the trash.
      Files.setLastModifiedTime(source, FileTime.from(clock.instant()));
      Files.move(source, trashPath(table, file));
    }
  }

  @Override
  public void restoreFromTrash(String table, String file) throws IOException {
    Folders.moveDurably(file, trashFolder(table), folder(table));
  }

  @Override
  public List<String> duplicate(String table, String tableId, List<String> files)
      throws IOException {
    Folders.createDurably(folder(table));
    List<String> names = new ArrayList<>();
    for (String file : files) {
      String name = FileNames.another(file, tableId);
      try {
        link(path(table, file), path(table, name));
      } catch (NoSuchFileException e) {
        link(trashPath(table, file), path(table, name));
      }
      names.add(name);
    }
    Folders.sync(folder(table));
    return names;
  }

  private void link(Path existing, Path link) throws IOException {
    // Hard links share one modification time. An old time would let a sweep take the new link.
    FileTime now = FileTime.from(clock.instant());
    Files.setLastModifiedTime(existing, now);
    try {
      Files.createLink(link, existing);
    } catch (FileSystemException | UnsupportedOperationException noHardLinksHere) {
      Files.setLastModifiedTime(Files.copy(existing, link), now);
      try (FileChannel copy = FileChannel.open(link, WRITE)) {
        copy.force(true);
      }
    }
  }

  @Override
  public RecoveryArea recovery() {
    return new LocalRecoveryArea(root);
  }

  @Override
  public StoreFolder icebergFolder(String table, String tableId) {
    return new LocalStoreFolder(folder(table).resolve(FileNames.icebergFolder(tableId)));
  }

  @Override
  public void mark(String id) throws IOException {
    Files.createFile(root.resolve(FileNames.mark(id)));
    Folders.sync(root);
  }

  @Override
  public boolean hasMark(String id) {
    return Files.exists(root.resolve(FileNames.mark(id)));
  }

  @Override
  public List<String> tablesInTrash() throws IOException {
    return Folders.children(root.resolve(TRASH)).stream()
        .filter(Files::isDirectory)
        .map(folder -> folder.getFileName().toString())
        .toList();
  }

  @Override
  public List<ListedFile> listTrash(String table) throws IOException {
    return listed(trashFolder(table), FileNames::isOurs);
  }

  @Override
  public List<ListedFile> list(String table, String tableId) throws IOException {
    return listed(folder(table), FileNames.ownedBy(tableId));
  }

  static List<ListedFile> listed(Path folder, Predicate<String> wanted) throws IOException {
    List<ListedFile> files = new ArrayList<>();
    for (Path file : Folders.children(folder)) {
      String name = file.getFileName().toString();
      // lastModified() gives 0 for a file that was removed after the listing.
      long modifiedMs = wanted.test(name) ? file.toFile().lastModified() : 0;
      if (modifiedMs != 0) {
        files.add(new ListedFile(name, Instant.ofEpochMilli(modifiedMs)));
      }
    }
    return files;
  }

  @Override
  public void purge(String table, String file) throws IOException {
    Files.deleteIfExists(trashPath(table, file));
  }

  private Path folder(String table) {
    return root.resolve(FileNames.checkedTable(table));
  }

  private Path trashFolder(String table) {
    return root.resolve(TRASH).resolve(FileNames.checked(table));
  }

  private Path path(String table, String file) {
    return folder(table).resolve(FileNames.checked(file));
  }

  private Path trashPath(String table, String file) {
    return trashFolder(table).resolve(FileNames.checked(file));
  }

  private static StoredFile checksumAndSync(Path path, String name, ByteBuffer buffer)
      throws IOException {
    try (FileChannel file = FileChannel.open(path, READ, WRITE)) {
      int crc = FileChecksum.of(file, buffer);
      file.force(true);
      return new StoredFile(name, file.size(), crc);
    }
  }
}
