package dev.cuvee.controller.state.deepstore;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.List;

/** The recovery area of a deep store in S3. */
record S3RecoveryArea(S3Bucket bucket, S3Keys keys, Mover mover) implements RecoveryArea {
  /** Moves a segment's file from one key to another, if it exists. */
  interface Mover {
    void move(String file, String from, String to) throws IOException;
  }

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
    return namesIn(keys.backups());
  }

  @Override
  public void delete(String name) throws IOException {
    backups().delete(name);
  }

  @Override
  public void setAside(String table, String file) throws IOException {
    mover.move(file, keys.live(table, file), keys.asideFolder(table) + file);
  }

  @Override
  public void takeBack(String table, String file) throws IOException {
    mover.move(file, keys.asideFolder(table) + file, keys.live(table, file));
  }

  @Override
  public List<String> listSetAside(String table) throws IOException {
    return namesIn(keys.asideFolder(table)).stream().filter(FileNames::isOurs).toList();
  }

  @Override
  public boolean holdsSegments() throws IOException {
    for (String parent : List.of(keys.prefix(), keys.trash())) {
      for (String folder : bucket.folders(parent)) {
        if (namesIn(folder).stream().anyMatch(FileNames::isOurs)) {
          return true;
        }
      }
    }
    return false;
  }

  private StoreFolder backups() {
    return new S3StoreFolder(bucket, keys.backups());
  }

  private List<String> namesIn(String folder) throws IOException {
    return new S3StoreFolder(bucket, folder)
        .list().stream().map(DeepStore.ListedFile::name).toList();
  }
}
