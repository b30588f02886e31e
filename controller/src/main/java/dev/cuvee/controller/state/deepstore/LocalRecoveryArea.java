package dev.cuvee.controller.state.deepstore;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;

/** The recovery area of a deep store in a folder. */
record LocalRecoveryArea(Path root) implements RecoveryArea {

  @Override
  public void write(String name, ByteString content) throws IOException {
    Folders.createDurably(backups());
    Path draft = backups().resolve(FileNames.checked(name) + "." + UUID.randomUUID());
    try {
      try (FileChannel file =
          FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
        content.writeTo(Channels.newOutputStream(file));
        file.force(true);
      }
      Files.move(draft, backups().resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
    Folders.sync(backups());
  }

  @Override
  public ByteString read(String name) throws IOException {
    return UnsafeByteOperations.unsafeWrap(
        Files.readAllBytes(backups().resolve(FileNames.checked(name))));
  }

  @Override
  public List<String> list() throws IOException {
    return namesIn(backups());
  }

  @Override
  public void delete(String name) throws IOException {
    Files.deleteIfExists(backups().resolve(FileNames.checked(name)));
  }

  @Override
  public void setAside(String table, String file) throws IOException {
    Folders.moveDurably(file, root.resolve(FileNames.checkedTable(table)), asideFolder(table));
  }

  @Override
  public void takeBack(String table, String file) throws IOException {
    Folders.moveDurably(file, asideFolder(table), root.resolve(FileNames.checkedTable(table)));
  }

  @Override
  public List<String> listSetAside(String table) throws IOException {
    return namesIn(asideFolder(table)).stream().filter(FileNames::isOurs).toList();
  }

  @Override
  public boolean holdsSegments() throws IOException {
    for (Path parent : List.of(root, root.resolve(FileNames.TRASH))) {
      for (Path folder : Folders.children(parent)) {
        // The top of a volume has a lost+found that only root may read.
        if (Files.isReadable(folder) && namesIn(folder).stream().anyMatch(FileNames::isOurs)) {
          return true;
        }
      }
    }
    return false;
  }

  private Path backups() {
    return root.resolve(FileNames.BACKUPS);
  }

  private Path asideFolder(String table) {
    return root.resolve(FileNames.SET_ASIDE).resolve(FileNames.checked(table));
  }

  private static List<String> namesIn(Path folder) throws IOException {
    return Folders.children(folder).stream().map(path -> path.getFileName().toString()).toList();
  }
}
