package dev.cuvee.controller.state.deepstore;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The recovery area of a deep store in a folder. */
record LocalRecoveryArea(Path root) implements RecoveryArea {

  @Override
  public void write(String name, ByteString content) throws IOException {
    backups().write(name, content);
  }

  @Override
  public ByteString read(String name) throws IOException {
    return backups().read(name);
  }

  @Override
  public List<String> list() throws IOException {
    return backups().list().stream().map(DeepStore.ListedFile::name).toList();
  }

  @Override
  public void delete(String name) throws IOException {
    backups().delete(name);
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

  private StoreFolder backups() {
    return new LocalStoreFolder(root.resolve(FileNames.BACKUPS));
  }

  private Path asideFolder(String table) {
    return root.resolve(FileNames.SET_ASIDE).resolve(FileNames.checked(table));
  }

  private static List<String> namesIn(Path folder) throws IOException {
    return Folders.children(folder).stream().map(path -> path.getFileName().toString()).toList();
  }
}
