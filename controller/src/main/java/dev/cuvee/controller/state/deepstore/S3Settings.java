package dev.cuvee.controller.state.deepstore;

import com.google.common.collect.Maps;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import java.io.IOException;
import java.net.URI;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where in S3 the deep store is, and the credentials for it. No error repeats a value, which may be
 * secret.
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
    long copyPartBytes) {

  /** Explicit credentials. Only temporary ones have a session token. */
  public record Keys(String access, String secret, @Nullable String sessionToken) {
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

  /** The stem of the keys, which goes on with {@code s3.} or {@code s3a.}. */
  public static final String KEY_STEM = "pinot.controller.storage.factory.";

  /** These tune Pinot's client, and change nothing that is stored. */
  private static final Pattern IGNORED =
      Pattern.compile(
          "minObjectSizeForMultiPartUpload|multiPartUploadPartSize|requestChecksumCalculation"
              + "|responseChecksumValidation|useLegacyMd5Plugin|httpclient\\..*");

  public static boolean isS3(String dataDir) {
    return dataDir.startsWith("s3://") || dataDir.startsWith("s3a://");
  }

  /**
   * Reads Pinot's keys. An unknown key is refused, since it may ask for a role or an encryption
   * that would then be ignored.
   */
  public static S3Settings from(String dataDir, Map<String, String> properties) {
    Matcher location = LOCATION.matcher(dataDir);
    if (!location.matches()) {
      throw new InvalidInputException(
          "controller.data.dir is not of the form s3://bucket/prefix; between the slashes, use"
              + " letters, digits and . _ - =");
    }
    String stem = KEY_STEM + location.group(1) + ".";
    Settings given =
        new Settings(
            Maps.filterEntries(
                properties,
                entry ->
                    entry.getKey().startsWith(stem)
                        && !entry.getValue().isBlank()
                        && !IGNORED.matcher(entry.getKey().substring(stem.length())).matches()));
    String region = given.get(stem + "region").orElse("");
    URI endpoint = given.get(stem + "endpoint", S3Settings::parseEndpoint).orElse(null);
    boolean pathStyle = given.flag(stem + "pathStyleAccess", endpoint != null);
    String access = given.get(stem + "accessKey").orElse(null);
    String secret = given.get(stem + "secretKey").orElse(null);
    Map<String, String> headers = new HashMap<>();
    HEADER_OF_KEY.forEach(
        (key, header) ->
            given
                .get(stem + key)
                .filter(value -> !value.equals("null"))
                .ifPresent(value -> headers.put(header, value)));
    if (!given.flag(stem + "disableAcl", true)) {
      headers.put("x-amz-acl", "bucket-owner-full-control");
    }
    given.refuseUnknown();
    if (!region.matches("[A-Za-z0-9-]+")) {
      throw new InvalidInputException(
          stem + "region must name the bucket's region, such as us-east-1");
    }
    if ((access == null) != (secret == null)) {
      throw new InvalidInputException(
          stem + "accessKey and secretKey go together; set both or neither");
    }
    return new S3Settings(
        location.group(2),
        (location.group(3) + "/").substring(1),
        region,
        endpoint,
        pathStyle,
        access == null || secret == null ? null : new Keys(access, secret, null),
        Map.copyOf(headers),
        COPY_PART_BYTES);
  }

  public DeepStore open(InstantSource clock) throws IOException {
    return S3DeepStore.open(this);
  }

  private static URI parseEndpoint(String text) {
    if (!ENDPOINT.matcher(text).matches()) {
      throw new InvalidInputException("use the form https://host:port");
    }
    return URI.create(text);
  }
}
