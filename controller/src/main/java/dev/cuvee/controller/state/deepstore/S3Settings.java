package dev.cuvee.controller.state.deepstore;

import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.net.URI;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where in S3 the deep store is, and how to get in. No error repeats a value, which may be secret.
 *
 * @param prefix empty, or ends in a slash
 * @param endpoint null for Amazon's
 * @param keys null for the default credential chain
 * @param writeHeaders go with every request that makes an object
 * @param copyPartBytes a larger file is copied in parts of this size
 */
public record S3Settings(
    String bucket,
    String prefix,
    String region,
    @Nullable URI endpoint,
    boolean pathStyle,
    @Nullable Keys keys,
    Map<String, String> writeHeaders,
    long copyPartBytes)
    implements StoreLocation {

  /** Explicit credentials. */
  public record Keys(String access, String secret) {
    @Override
    public String toString() {
      return "hidden";
    }
  }

  /** S3 copies up to 5 GB in one call, but may take minutes over it. */
  private static final long COPY_PART_BYTES = 1L << 30;

  private static final Pattern LOCATION =
      Pattern.compile("(s3a?)://([\\w.-]{3,255})((?:/(?!\\.\\.?(?:/|$))[\\w.=-]+)*)/?");
  private static final Pattern ENDPOINT =
      Pattern.compile("https?://([A-Za-z0-9.-]+|\\[[\\p{XDigit}:]+])(:\\d{1,5})?(/[\\w./-]*)?");
  private static final Map<String, String> HEADER_OF_KEY =
      Map.of(
          "serverSideEncryption", "x-amz-server-side-encryption",
          "ssekmsKeyId", "x-amz-server-side-encryption-aws-kms-key-id",
          "ssekmsEncryptionContext", "x-amz-server-side-encryption-context",
          "storageClass", "x-amz-storage-class");

  /** These tune Pinot's client, and change nothing that is stored. */
  private static final Set<String> IGNORED =
      Set.of(
          "minObjectSizeForMultiPartUpload",
          "multiPartUploadPartSize",
          "requestChecksumCalculation",
          "responseChecksumValidation",
          "useLegacyMd5Plugin");

  public static boolean isS3(String dataDir) {
    return dataDir.startsWith("s3://") || dataDir.startsWith("s3a://");
  }

  /** Reads Pinot's keys. An unknown one is refused: it may ask for another identity or cipher. */
  public static S3Settings from(String dataDir, Map<String, String> properties) {
    Matcher location = LOCATION.matcher(dataDir);
    if (!location.matches()) {
      throw new InvalidInputException(
          "controller.data.dir is not of the form s3://bucket/prefix; between the slashes, use"
              + " letters, digits and . _ - =");
    }
    Unread given =
        new Unread("pinot.controller.storage.factory." + location.group(1) + ".", properties);
    String region = Objects.requireNonNullElse(given.take("region"), "");
    if (!region.matches("[A-Za-z0-9-]+")) {
      throw given.invalid("region", "must name the bucket's region, such as us-east-1");
    }
    URI endpoint = endpoint(given);
    S3Settings settings =
        new S3Settings(
            location.group(2),
            (location.group(3) + "/").substring(1),
            region,
            endpoint,
            given.takeFlag("pathStyleAccess", endpoint != null),
            keys(given),
            writeHeaders(given),
            COPY_PART_BYTES);
    given.refuseRest();
    return settings;
  }

  @Override
  public DeepStore open(InstantSource clock) throws IOException {
    return S3DeepStore.open(this);
  }

  private static @Nullable URI endpoint(Unread given) {
    String endpoint = given.take("endpoint");
    if (endpoint != null && !ENDPOINT.matcher(endpoint).matches()) {
      throw given.invalid("endpoint", "must be of the form https://host:port");
    }
    return endpoint == null ? null : URI.create(endpoint);
  }

  private static @Nullable Keys keys(Unread given) {
    String access = given.take("accessKey");
    String secret = given.take("secretKey");
    if (access != null && secret != null) {
      return new Keys(access, secret);
    } else if (access != null || secret != null) {
      throw given.invalid("accessKey", "and secretKey go together; set both or neither");
    }
    return null;
  }

  private static Map<String, String> writeHeaders(Unread given) {
    Map<String, String> headers = new HashMap<>();
    HEADER_OF_KEY.forEach(
        (key, header) -> {
          String value = given.take(key);
          if (value != null && !value.equals("null")) {
            headers.put(header, value);
          }
        });
    if (!given.takeFlag("disableAcl", true)) {
      headers.put("x-amz-acl", "bucket-owner-full-control");
    }
    return Map.copyOf(headers);
  }

  /** The settings under one stem that have not been asked for yet. */
  private static final class Unread {
    private final String stem;
    private final Map<String, String> values = new TreeMap<>();

    Unread(String stem, Map<String, String> properties) {
      this.stem = stem;
      properties.forEach(
          (key, value) -> {
            if (key.startsWith(stem) && !value.isBlank()) {
              values.put(key.substring(stem.length()), value.strip());
            }
          });
    }

    @Nullable String take(String key) {
      return values.remove(key);
    }

    boolean takeFlag(String key, boolean absent) {
      String value = take(key);
      if (value != null && !value.matches("(?i)true|false")) {
        throw invalid(key, "must be true or false");
      }
      return value == null ? absent : Boolean.parseBoolean(value);
    }

    void refuseRest() {
      for (String key : values.keySet()) {
        if (!IGNORED.contains(key) && !key.startsWith("httpclient.")) {
          throw invalid(key, "is not supported; docs/s3.md lists the settings");
        }
      }
    }

    InvalidInputException invalid(String key, String complaint) {
      return new InvalidInputException(stem + key + " " + complaint);
    }
  }
}
