package dev.cuvee.controller.state.deepstore;

import com.google.common.util.concurrent.Striped;
import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.FileDigest;
import dev.cuvee.proto.client.Overlap;
import dev.cuvee.proto.client.PartUpload;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import java.util.function.Predicate;
import org.apache.commons.io.function.IOFunction;
import software.amazon.awssdk.services.s3.model.MultipartUpload;

/**
 * A deep store under a prefix of an S3 bucket. S3 cannot rename, so a move is a copy and a delete.
 * The copy's time tells how long a file has been in the trash.
 */
final class S3DeepStore implements DeepStore {
  private static final int FILES_AT_ONCE = 16;

  private record Digested(NewFile file, FileDigest digest) {}

  private final S3Bucket bucket;
  private final S3Keys keys;
  private final DirectAccess access;
  private final long copyPartBytes;

  /** Two moves of a file in opposite directions would each delete the other's copy. */
  private final Striped<Lock> moving = Striped.lock(16 * FILES_AT_ONCE);

  private S3DeepStore(S3Settings settings) {
    bucket = new S3Bucket(settings);
    keys = new S3Keys(settings.prefix());
    access = new DirectAccess(bucket, keys, settings);
    copyPartBytes = settings.copyPartBytes();
  }

  /** Fails at once if the bucket, the endpoint or the credentials are wrong. */
  static DeepStore open(S3Settings settings) {
    S3DeepStore store = new S3DeepStore(settings);
    try {
      store.bucket.probe(settings.prefix());
    } catch (IOException e) {
      throw new InvalidInputException(
          "controller.data.dir cannot be used; check the bucket, endpoint, region and keys. "
              + e.getMessage(),
          e);
    }
    return store;
  }

  @Override
  public List<StoredFile> put(String table, String tableId, List<NewFile> files)
      throws IOException {
    List<Digested> digested =
        inBulk(files, file -> new Digested(file, PartUpload.digest(file.path())));
    List<String> begun = new CopyOnWriteArrayList<>();
    try {
      return inBulk(
          digested,
          next -> {
            String name = access.begin(table, tableId, next.file().segmentName(), next.digest());
            begun.add(name);
            return send(name, next);
          });
    } catch (IOException e) {
      // The caller never learns these names. Any that cannot be deleted are swept as orphans.
      try {
        for (String name : begun) {
          delete(table, name);
        }
      } catch (IOException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
  }

  private StoredFile send(String name, Digested local) throws IOException {
    Path path = local.file().path();
    List<String> etags = PartUpload.send(path, local.digest(), part -> access.signPart(name, part));
    StoredFile stored = access.finish(name, etags);
    Files.delete(path);
    return stored;
  }

  @Override
  public SeekableByteChannel open(String table, String file) throws IOException {
    for (String key : places(table, file)) {
      OptionalLong size = bucket.size(key);
      if (size.isPresent()) {
        return new BlockChannel(
            size.getAsLong(), (start, length) -> read(table, file, start, length));
      }
    }
    throw absent(table, file);
  }

  private ByteBuffer read(String table, String file, long start, int length) throws IOException {
    for (String key : places(table, file)) {
      try {
        return bucket.read(key, start, length);
      } catch (NoSuchFileException moved) {
        // On to the next place.
      }
    }
    throw absent(table, file);
  }

  /**
   * A file may move into or out of the trash between two requests, so its folder is tried twice.
   */
  private List<String> places(String table, String file) {
    return List.of(keys.live(table, file), keys.trashed(table, file), keys.live(table, file));
  }

  private NoSuchFileException absent(String table, String file) {
    return new NoSuchFileException(uri(table, file).toString());
  }

  @Override
  public URI uri(String table, String file) {
    return bucket.uri(keys.live(table, file));
  }

  @Override
  public Optional<Path> localFolder(String table) {
    return Optional.empty();
  }

  @Override
  public Optional<DirectAccess> direct() {
    return Optional.of(access);
  }

  @Override
  public void abortUploadsBefore(Instant cutoff) throws IOException {
    for (MultipartUpload upload : bucket.unfinished(keys.prefix())) {
      if (FileNames.isOurs(upload.key()) && upload.initiated().isBefore(cutoff)) {
        bucket.abortParts(upload.key(), upload.uploadId());
      }
    }
  }

  @Override
  public List<String> unfinishedUploads(String table) throws IOException {
    return unfinished(table).stream().map(S3DeepStore::fileOf).filter(FileNames::isOurs).toList();
  }

  @Override
  public void abortUploads(String table, List<String> files) throws IOException {
    for (MultipartUpload upload : unfinished(table)) {
      if (files.contains(fileOf(upload))) {
        bucket.abortParts(upload.key(), upload.uploadId());
      }
    }
  }

  /** Includes the trash, since a large file is copied there by a multipart upload. */
  private List<MultipartUpload> unfinished(String table) throws IOException {
    List<MultipartUpload> uploads = new ArrayList<>(bucket.unfinished(keys.folder(table)));
    uploads.addAll(bucket.unfinished(keys.trashFolder(table)));
    return uploads;
  }

  private static String fileOf(MultipartUpload upload) {
    return upload.key().substring(upload.key().lastIndexOf('/') + 1);
  }

  @Override
  public void delete(String table, String file) throws IOException {
    String key = keys.live(table, file);
    access.abort(file);
    bucket.delete(key);
  }

  @Override
  public void moveToTrash(String table, String file) throws IOException {
    move(file, keys.live(table, file), keys.trashed(table, file));
  }

  @Override
  public <T, R> List<R> inBulk(List<T> items, IOFunction<T, R> work) throws IOException {
    return Overlap.map(items, FILES_AT_ONCE, work);
  }

  @Override
  public void restoreFromTrash(String table, String file) throws IOException {
    String live = keys.live(table, file);
    Lock lock = moving.get(file);
    lock.lock();
    try {
      // If the file is in both places, a deposed leader may be moving it and be about to delete
      // the live copy. The copy in the trash must then stay.
      if (bucket.size(live).isEmpty()) {
        move(file, keys.trashed(table, file), live);
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public List<String> duplicate(String table, String tableId, List<String> files)
      throws IOException {
    return inBulk(
        files,
        file -> {
          String name = FileNames.another(file, tableId);
          String to = keys.live(table, name);
          if (!copy(keys.trashed(table, file), to)
              && !copy(keys.live(table, file), to)
              && !copy(keys.trashed(table, file), to)) {
            throw absent(table, file);
          }
          return name;
        });
  }

  private void move(String file, String from, String to) throws IOException {
    Lock lock = moving.get(file);
    lock.lock();
    try {
      if (copy(from, to)) {
        bucket.delete(from);
      }
    } finally {
      lock.unlock();
    }
  }

  /** False if there is nothing to copy. */
  private boolean copy(String from, String to) throws IOException {
    OptionalLong size = bucket.size(from);
    if (size.isEmpty()) {
      return false;
    }
    if (size.getAsLong() > copyPartBytes) {
      bucket.copyInParts(from, to, size.getAsLong(), copyPartBytes);
    } else {
      bucket.copy(from, to);
    }
    return true;
  }

  @Override
  public RecoveryArea recovery() {
    return new S3RecoveryArea(bucket, keys, this::move);
  }

  @Override
  public StoreFolder icebergFolder(String table, String tableId) {
    return new S3StoreFolder(bucket, keys.folder(table) + FileNames.icebergFolder(tableId) + "/");
  }

  @Override
  public void mark(String id) throws IOException {
    bucket.put(keys.mark(id), new byte[0]);
  }

  @Override
  public boolean hasMark(String id) throws IOException {
    return bucket.size(keys.mark(id)).isPresent();
  }

  @Override
  public List<String> tablesInTrash() throws IOException {
    return bucket.folders(keys.trash()).stream()
        .map(folder -> folder.substring(keys.trash().length(), folder.length() - 1))
        .toList();
  }

  @Override
  public List<ListedFile> list(String table, String tableId) throws IOException {
    return listed(keys.folder(table), FileNames.ownedBy(tableId));
  }

  @Override
  public List<ListedFile> listTrash(String table) throws IOException {
    return listed(keys.trashFolder(table), FileNames::isOurs);
  }

  private List<ListedFile> listed(String folder, Predicate<String> wanted) throws IOException {
    return new S3StoreFolder(bucket, folder)
        .list().stream().filter(file -> wanted.test(file.name())).toList();
  }

  @Override
  public void purge(String table, String file) throws IOException {
    bucket.delete(keys.trashed(table, file));
  }
}
