package dev.cuvee.iceberg.lake;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.cuvee.controller.state.deepstore.S3Bucket;
import dev.cuvee.controller.state.deepstore.S3Settings;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.SignedRequest;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.Table;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;

/**
 * A table's files, with the credentials that its catalog or its user gave. It is safe from many
 * threads.
 */
public final class LakeIO implements FileIO, SupportsStorageCredentials, LakeFiles.ObjectStore {
  private static final long serialVersionUID = 1;
  private static final Pattern IN_S3 = Pattern.compile("s3[an]?://([^/]+)/(.+)");

  /**
   * Each load of a table makes a new instance, and vended keys change, so clients are shared while
   * they are in use.
   */
  private static final Cache<S3Settings, S3Bucket> BUCKETS =
      CacheBuilder.newBuilder().expireAfterAccess(Duration.ofHours(1)).build();

  private record S3Object(S3Bucket bucket, String key) {}

  private final Map<String, String> properties;
  private final Reach reach;
  private volatile List<StorageCredential> vended = List.of();

  public LakeIO(Map<String, String> properties, Reach reach) {
    this.properties = properties;
    this.reach = reach;
  }

  /** For a table that a {@link LakeCatalog} loaded. */
  public static LakeIO of(Table table) {
    return (LakeIO) table.io();
  }

  /** The caller checks each location that it did not choose itself. */
  public LakeFiles files() {
    return new LakeFiles(this);
  }

  /** Refuses a location that is out of reach. */
  public void check(String location) {
    if (LakeFiles.localPath(location).isPresent()) {
      reach.checkLocation(location, false);
    } else {
      var unused = inS3(location);
    }
  }

  /** Whether the file is there, with this size. */
  public boolean has(String location, long bytes) throws IOException {
    check(location);
    Optional<Path> local = LakeFiles.localPath(location);
    if (local.isPresent()) {
      return Files.exists(local.get()) && Files.size(local.get()) == bytes;
    }
    S3Object object = inS3(location);
    return object.bucket().size(object.key()).orElse(-1) == bytes;
  }

  public SignedRequest signRead(String location) throws IOException {
    S3Object object = inS3(location);
    return object.bucket().signGet(object.key());
  }

  public SignedRequest signWrite(String location, String md5) throws IOException {
    S3Object object = inS3(location);
    return object.bucket().signPut(object.key(), md5);
  }

  @Override
  public void download(String location, long bytes, Path target) throws IOException {
    S3Object object = inS3(location);
    object.bucket().download(object.key(), target);
  }

  @Override
  public void upload(Path file, String location) throws IOException {
    S3Object object = inS3(location);
    object.bucket().put(object.key(), file);
  }

  @Override
  public void delete(String location) throws IOException {
    S3Object object = inS3(location);
    object.bucket().delete(object.key());
  }

  /** Only metadata is read through Iceberg, and always whole. */
  @Override
  public InputFile newInputFile(String location) {
    check(location);
    return new InMemoryInputFile(location, Uncheck.get(() -> readAll(location)));
  }

  private byte[] readAll(String location) throws IOException {
    Optional<Path> local = LakeFiles.localPath(location);
    if (local.isPresent()) {
      return Files.readAllBytes(local.get());
    }
    S3Object object = inS3(location);
    return object.bucket().readAll(object.key()).toByteArray();
  }

  @Override
  public OutputFile newOutputFile(String location) {
    check(location);
    return new BufferedOutputFile(location, this);
  }

  @Override
  public void deleteFile(String location) {
    check(location);
    Uncheck.run(() -> files().delete(location));
  }

  /** Vended credentials outrank the properties, and those of the longest prefix the others. */
  private S3Object inS3(String location) {
    Matcher parts = IN_S3.matcher(location);
    if (!parts.matches()) {
      throw new InvalidInputException(
          "%s is neither in S3 nor on a file system".formatted(location));
    }
    Map<String, String> all = new HashMap<>(properties);
    vended.stream()
        .filter(credential -> location.startsWith(credential.prefix()))
        .max(Comparator.comparingInt(credential -> credential.prefix().length()))
        .ifPresent(credential -> all.putAll(credential.config()));
    S3Settings settings = S3Properties.settings(parts.group(1), all);
    reach.checkLocation(location, settings.keys() != null);
    Optional.ofNullable(settings.endpoint()).map(URI::toString).ifPresent(reach::checkAddress);
    return new S3Object(BUCKETS.asMap().computeIfAbsent(settings, S3Bucket::new), parts.group(2));
  }

  @Override
  public Map<String, String> properties() {
    return properties;
  }

  @Override
  public void setCredentials(List<StorageCredential> credentials) {
    vended = List.copyOf(credentials);
  }

  @Override
  public List<StorageCredential> credentials() {
    return vended;
  }
}
