package dev.cuvee.controller.state.deepstore;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.cuvee.proto.SignedRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.services.s3.model.UploadPartCopyRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;
import software.amazon.awssdk.services.s3.paginators.ListObjectsV2Iterable;
import software.amazon.awssdk.utils.Md5Utils;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * The S3 calls that the deep store needs, by key. The public ones also serve other people's
 * buckets. The SDK retries transient failures; what still fails is an {@link IOException}, and a
 * {@link NoSuchFileException} if the key is absent.
 */
public final class S3Bucket {
  private static final String RIGHTS_HINT =
      "; docs/s3.md lists the rights that it needs, also those for KMS and ACLs";
  private static final int TRIES = 6;

  private static final Duration SOCKET_TIMEOUT = Duration.ofMinutes(1);

  private final String bucket;
  private final S3Client client;
  private final S3Signer signer;
  private final AwsRequestOverrideConfiguration writeHeaders;

  public S3Bucket(S3Settings settings) {
    bucket = settings.bucket();
    S3Settings.Keys keys = settings.keys();
    AwsCredentialsProvider credentials =
        keys == null
            ? DefaultCredentialsProvider.builder().build()
            : StaticCredentialsProvider.create(
                keys.sessionToken() == null
                    ? AwsBasicCredentials.create(keys.access(), keys.secret())
                    : AwsSessionCredentials.create(
                        keys.access(), keys.secret(), keys.sessionToken()));
    Region region = Region.of(settings.region());
    S3Configuration addressing =
        S3Configuration.builder().pathStyleAccessEnabled(settings.pathStyle()).build();
    S3Clock clock = new S3Clock();
    var clientBuilder =
        S3Client.builder()
            .region(region)
            .credentialsProvider(credentials)
            .serviceConfiguration(addressing)
            // Many S3 servers refuse the SDK's newer checksum headers. Uploads carry Content-MD5.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .httpClientBuilder(UrlConnectionHttpClient.builder().socketTimeout(SOCKET_TIMEOUT))
            .overrideConfiguration(
                config ->
                    config
                        .addExecutionInterceptor(clock)
                        .retryStrategy(
                            AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(TRIES)
                                .build()));

    URI endpoint = settings.endpoint();
    if (endpoint != null) {
      clientBuilder.endpointOverride(endpoint);
    }
    client = clientBuilder.build();
    signer = new S3Signer(settings, credentials, clock);
    var headers = AwsRequestOverrideConfiguration.builder();
    settings.writeHeaders().forEach(headers::putHeader);
    writeHeaders = headers.build();
  }

  URI uri(String key) {
    return URI.create("s3://" + bucket + "/" + SdkHttpUtils.urlEncodeIgnoreSlashes(key));
  }

  /** Checks access with a listing, because a refused HEAD has no body to give the reason. */
  void probe(String prefix) throws IOException {
    call(
        "list",
        prefix,
        () -> client.listObjectsV2(r -> r.bucket(bucket).prefix(prefix).maxKeys(1)));
  }

  /** Empty if the key is absent. */
  public OptionalLong size(String key) throws IOException {
    try {
      return OptionalLong.of(
          call("find", key, () -> client.headObject(r -> r.bucket(bucket).key(key)))
              .contentLength());
    } catch (NoSuchFileException absent) {
      return OptionalLong.empty();
    }
  }

  ByteBuffer read(String key, long start, int length) throws IOException {
    String range = range(start, start + length);
    byte[] bytes =
        call(
                "read",
                key,
                () -> client.getObjectAsBytes(r -> r.bucket(bucket).key(key).range(range)))
            .asByteArrayUnsafe();
    if (bytes.length != length) {
      throw new IOException(
          "%s gave %d bytes at offset %d, not %d".formatted(uri(key), bytes.length, start, length));
    }
    return ByteBuffer.wrap(bytes);
  }

  public ByteString readAll(String key) throws IOException {
    return UnsafeByteOperations.unsafeWrap(
        call("read", key, () -> client.getObjectAsBytes(r -> r.bucket(bucket).key(key)))
            .asByteArrayUnsafe());
  }

  /** Copies an object to a file that does not exist yet. */
  public void download(String key, Path target) throws IOException {
    call("read", key, () -> client.getObject(r -> r.bucket(bucket).key(key), target));
  }

  void put(String key, byte[] content) throws IOException {
    put(key, Md5Utils.md5AsBase64(content), RequestBody.fromBytes(content));
  }

  /** One call takes at most 5 GB. */
  public void put(String key, Path file) throws IOException {
    put(key, Md5Utils.md5AsBase64(file.toFile()), RequestBody.fromFile(file));
  }

  /** A bucket with Object Lock refuses a write without Content-MD5. */
  private void put(String key, String md5, RequestBody content) throws IOException {
    call(
        "write",
        key,
        () ->
            client.putObject(
                r -> r.bucket(bucket).key(key).contentMD5(md5).overrideConfiguration(writeHeaders),
                content));
  }

  public void delete(String key) throws IOException {
    call("delete", key, () -> client.deleteObject(r -> r.bucket(bucket).key(key)));
  }

  /** The objects just below a prefix, from all pages. */
  List<S3Object> objects(String prefix) throws IOException {
    return call("list", prefix, () -> pages(prefix).contents().stream().toList());
  }

  /** The next objects at any depth below a prefix, up to a thousand; none after the last. */
  List<S3Object> page(String prefix, @Nullable String afterKey) throws IOException {
    return call(
        "list",
        prefix,
        () ->
            client
                .listObjectsV2Paginator(r -> r.bucket(bucket).prefix(prefix).startAfter(afterKey))
                .stream()
                .map(ListObjectsV2Response::contents)
                .filter(objects -> !objects.isEmpty())
                .findFirst()
                .orElse(List.of()));
  }

  /** The prefixes just below a prefix, from all pages. */
  List<String> folders(String prefix) throws IOException {
    return call(
        "list",
        prefix,
        () -> pages(prefix).commonPrefixes().stream().map(CommonPrefix::prefix).toList());
  }

  private ListObjectsV2Iterable pages(String prefix) {
    return client.listObjectsV2Paginator(r -> r.bucket(bucket).prefix(prefix).delimiter("/"));
  }

  /** Copies within S3. One call takes at most 5 GB. */
  void copy(String from, String to) throws IOException {
    call(
        "copy",
        from,
        () ->
            client.copyObject(
                r ->
                    r.sourceBucket(bucket)
                        .sourceKey(from)
                        .destinationBucket(bucket)
                        .destinationKey(to)
                        .overrideConfiguration(writeHeaders)));
  }

  void copyInParts(String from, String to, long bytes, long partBytes) throws IOException {
    String uploadId = beginParts(to);
    try {
      List<String> etags = new ArrayList<>();
      for (long start = 0; start < bytes; start += partBytes) {
        UploadPartCopyRequest part =
            UploadPartCopyRequest.builder()
                .sourceBucket(bucket)
                .sourceKey(from)
                .copySourceRange(range(start, Math.min(bytes, start + partBytes)))
                .destinationBucket(bucket)
                .destinationKey(to)
                .uploadId(uploadId)
                .partNumber(etags.size() + 1)
                .build();
        etags.add(call("copy", from, () -> client.uploadPartCopy(part)).copyPartResult().eTag());
      }
      completeParts(to, uploadId, etags);
    } catch (IOException e) {
      abortParts(to, uploadId);
      throw e;
    }
    checkSize(to, bytes);
  }

  void checkSize(String key, long bytes) throws IOException {
    if (size(key).orElse(-1) != bytes) {
      throw new IOException("%s does not hold the %d bytes sent".formatted(uri(key), bytes));
    }
  }

  /** Returns the id of a new multipart upload. */
  String beginParts(String key) throws IOException {
    return call(
            "write",
            key,
            () ->
                client.createMultipartUpload(
                    r -> r.bucket(bucket).key(key).overrideConfiguration(writeHeaders)))
        .uploadId();
  }

  /** The caller checks that the object is there. */
  void completeParts(String key, String uploadId, List<String> etags) throws IOException {
    List<CompletedPart> parts = new ArrayList<>();
    for (String etag : etags) {
      parts.add(CompletedPart.builder().partNumber(parts.size() + 1).eTag(etag).build());
    }
    try {
      call(
          "write",
          key,
          () ->
              client.completeMultipartUpload(
                  r ->
                      r.bucket(bucket)
                          .key(key)
                          .uploadId(uploadId)
                          .multipartUpload(upload -> upload.parts(parts))));
    } catch (NoSuchFileException noSuchUpload) {
      // A repeat finds no upload if the first try completed it and lost its reply.
    }
  }

  void abortParts(String key, String uploadId) throws IOException {
    try {
      call(
          "abort the upload of",
          key,
          () -> client.abortMultipartUpload(r -> r.bucket(bucket).key(key).uploadId(uploadId)));
    } catch (NoSuchFileException noSuchUpload) {
      // There is nothing left to abort.
    }
  }

  List<MultipartUpload> unfinished(String prefix) throws IOException {
    return call(
        "list the uploads to",
        prefix,
        () ->
            client
                .listMultipartUploadsPaginator(r -> r.bucket(bucket).prefix(prefix))
                .uploads()
                .stream()
                .toList());
  }

  public SignedRequest signGet(String key) throws IOException {
    return call("sign for", key, () -> signer.get(r -> r.bucket(bucket).key(key)));
  }

  Map<String, List<String>> signHeaders(
      String key, SdkHttpMethod method, URI url, Map<String, List<String>> headers)
      throws IOException {
    return call("sign for", key, () -> signer.headers(method, url, headers));
  }

  public SignedRequest signPut(String key, String md5) throws IOException {
    Consumer<PutObjectRequest.Builder> put =
        r -> r.bucket(bucket).key(key).contentMD5(md5).overrideConfiguration(writeHeaders);
    return call("sign for", key, () -> signer.put(put));
  }

  SignedRequest signPart(String key, String uploadId, int index, String md5) throws IOException {
    Consumer<UploadPartRequest.Builder> part =
        r -> r.bucket(bucket).key(key).uploadId(uploadId).partNumber(index + 1).contentMD5(md5);
    return call("sign for", key, () -> signer.part(part));
  }

  private static String range(long start, long end) {
    return "bytes=" + start + "-" + (end - 1);
  }

  private <T> T call(String verb, String key, Supplier<T> request) throws IOException {
    try {
      return request.get();
    } catch (S3Exception e) {
      String code = Objects.requireNonNullElse(e.awsErrorDetails().errorCode(), "");
      if (e.statusCode() == 404 && !code.equals("NoSuchBucket")) {
        throw new NoSuchFileException(uri(key).toString());
      }
      // The server's own words are left out, since they may quote the access key.
      throw new IOException(
          "Could not %s %s: S3 answered %d %s%s"
              .formatted(
                  verb,
                  uri(key),
                  e.statusCode(),
                  code,
                  code.equals("AccessDenied") ? RIGHTS_HINT : ""));
    } catch (SdkException | UncheckedIOException e) {
      throw new IOException("Could not %s %s: %s".formatted(verb, uri(key), e.getMessage()), e);
    }
  }
}
