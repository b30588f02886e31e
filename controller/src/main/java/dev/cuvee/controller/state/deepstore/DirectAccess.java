package dev.cuvee.controller.state.deepstore;

import com.google.common.base.Splitter;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.FileDigest;
import dev.cuvee.proto.SignedRequest;
import java.io.IOException;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.SdkHttpMethod;

/**
 * Lets a process without credentials read and write the files of a store in S3. A write is signed
 * for one new name and the checksum of its bytes, so however late it comes, it cannot change a
 * file. Writes are signed only for the uploads that were begun here and have not ended.
 */
public final class DirectAccess {
  /** The upload is over, or another controller began it. The caller begins a new one. */
  public static final class UnknownUploadException extends IOException {
    UnknownUploadException(String file) {
      super("No upload of " + file + " is under way");
    }
  }

  /** How a client reaches the bucket. The endpoint is null for Amazon's. */
  public record Address(String region, @Nullable URI endpoint, boolean pathStyle) {}

  /** A file of one part has no multipart upload. */
  private record Upload(String key, FileDigest digest, @Nullable String multipartId) {}

  private final S3Bucket bucket;
  private final S3Keys keys;
  private final Address address;
  private final Map<String, Upload> uploadOfFile = new ConcurrentHashMap<>();

  DirectAccess(S3Bucket bucket, S3Keys keys, S3Settings settings) {
    this.address = new Address(settings.region(), settings.endpoint(), settings.pathStyle());
    this.bucket = bucket;
    this.keys = keys;
  }

  public SignedRequest signRead(String table, String file, boolean inTrash) throws IOException {
    return bucket.signGet(inTrash ? keys.trashed(table, file) : keys.live(table, file));
  }

  public Address address() {
    return address;
  }

  /**
   * Signs another client's request with headers, if it only reads the file at this {@code s3://}
   * location. Returns the headers to send.
   */
  public Optional<Map<String, List<String>>> signOutsideRead(
      URI file, String method, URI request, Map<String, List<String>> headers) throws IOException {
    String key = file.getPath().substring(1);
    URI expected = URI.create(Splitter.on('?').splitToList(bucket.signGet(key).getUrl()).get(0));
    return method.matches("GET|HEAD") && request.equals(expected)
        ? Optional.of(bucket.signHeaders(key, SdkHttpMethod.fromValue(method), expected, headers))
        : Optional.empty();
  }

  /** Returns the new file's name. {@link DeepStore#delete} aborts the upload. */
  public String begin(String table, String tableId, String segmentName, FileDigest digest)
      throws IOException {
    String file = FileNames.unique(segmentName, tableId);
    String key = keys.live(table, file);
    String multipartId = digest.getPartHashesCount() > 1 ? bucket.beginParts(key) : null;
    uploadOfFile.put(file, new Upload(key, digest, multipartId));
    return file;
  }

  /** Parts count from 0. */
  public SignedRequest signPart(String file, int part) throws IOException {
    Upload upload = underWay(file);
    if (part < 0 || part >= upload.digest().getPartHashesCount()) {
      throw new InvalidInputException("The upload of %s has no part %d".formatted(file, part));
    }
    String md5 =
        Base64.getEncoder().encodeToString(upload.digest().getPartHashes(part).toByteArray());
    String multipartId = upload.multipartId();
    return multipartId == null
        ? bucket.signPut(upload.key(), md5)
        : bucket.signPart(upload.key(), multipartId, part, md5);
  }

  /** Returns once the file is whole and durable. */
  public StoredFile finish(String file, List<String> etags) throws IOException {
    Upload upload = underWay(file);
    String multipartId = upload.multipartId();
    if (multipartId != null) {
      bucket.completeParts(upload.key(), multipartId, etags);
    }
    bucket.checkSize(upload.key(), upload.digest().getBytes());
    uploadOfFile.remove(file);
    return new StoredFile(file, upload.digest().getBytes(), upload.digest().getCrc());
  }

  /** Ends the file's upload, if one is under way. */
  void abort(String file) throws IOException {
    Upload upload = uploadOfFile.remove(file);
    if (upload != null && upload.multipartId() != null) {
      bucket.abortParts(upload.key(), upload.multipartId());
    }
  }

  private Upload underWay(String file) throws UnknownUploadException {
    Upload upload = uploadOfFile.get(file);
    if (upload == null) {
      throw new UnknownUploadException(file);
    }
    return upload;
  }
}
