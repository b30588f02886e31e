package dev.cuvee.ingest;

import dev.cuvee.ingest.rows.HivePartition;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The file that a segment was built from. It is stored in the segment's footer, so a table
 * recognises the file however its segment arrives.
 *
 * @param uri one of three kinds. {@code file:} or {@code s3:} and a path, which a corrected file
 *     keeps. {@code upload:} and a name, which identifies nothing, since any file may be called
 *     data.csv. {@code segment:} and the name that the user fixed for the segment.
 * @param sha256 of the file's content, unpacked, in hex
 * @param currencies by column, the currency signs that were dropped from the file's amounts
 */
public record Origin(String uri, String sha256, Map<String, String> currencies) {
  private static final String URI_KEY = "input.data.file.uri";
  private static final String SHA256_KEY = "input.data.file.sha256";
  private static final String CURRENCY_PREFIX = "input.data.file.currency.";
  private static final String UPLOAD = "upload:";
  private static final String SEGMENT = "segment:";

  public Origin(String uri, String sha256) {
    this(uri, sha256, Map.of());
  }

  public static String uriOfFile(Path file) {
    return "file:" + file.toAbsolutePath().normalize().toUri().getRawPath();
  }

  /** Whether {@code uri} is the folder, which has no final slash, or lies at any depth below it. */
  public static boolean isIn(String folderUri, String uri) {
    return uri.startsWith(folderUri)
        && (uri.length() == folderUri.length() || uri.charAt(folderUri.length()) == '/');
  }

  public static String uriOfUpload(String fileName) {
    return UPLOAD + fileName;
  }

  static String uriOfFixedName(String segmentName) {
    return SEGMENT + segmentName;
  }

  public static Optional<Origin> fromProperties(Map<String, String> properties) {
    String uri = properties.get(URI_KEY);
    String sha256 = properties.get(SHA256_KEY);
    if (uri == null || sha256 == null) {
      return Optional.empty();
    }
    Map<String, String> currencies = new HashMap<>();
    properties.forEach(
        (key, sign) -> {
          if (key.startsWith(CURRENCY_PREFIX)) {
            currencies.put(key.substring(CURRENCY_PREFIX.length()), sign);
          }
        });
    return Optional.of(new Origin(uri, sha256, Map.copyOf(currencies)));
  }

  public Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>(Map.of(URI_KEY, uri, SHA256_KEY, sha256));
    currencies.forEach((column, sign) -> properties.put(CURRENCY_PREFIX + column, sign));
    return properties;
  }

  /** The file's path or S3 URI, or the name of the upload or the segment. */
  public String path() {
    String path = uri.startsWith("s3:") ? uri : uri.substring(uri.indexOf(':') + 1);
    return uri.startsWith("file:") ? HivePartition.unescape(path) : path;
  }

  /** Identifies a file whatever its path. Equal bytes in two partitions are different content. */
  public record Content(String sha256, HivePartition partition) {}

  public Content content() {
    return new Content(sha256, partition());
  }

  public HivePartition partition() {
    return HivePartition.of(path());
  }

  public boolean isSameFile(Origin other) {
    return uri.equals(other.uri) && sha256.equals(other.sha256);
  }

  public boolean isUpload() {
    return uri.startsWith(UPLOAD);
  }

  public boolean hasFixedName() {
    return uri.startsWith(SEGMENT);
  }
}
