package dev.cuvee.iceberg.lake;

import com.google.common.base.Ascii;
import dev.cuvee.controller.state.deepstore.S3Settings;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import java.net.URI;
import java.util.Map;
import java.util.Optional;

/** Reads the S3 properties of Iceberg's clients. No error repeats a value, which may be secret. */
final class S3Properties {
  private S3Properties() {}

  static S3Settings settings(String bucket, Map<String, String> properties) {
    Settings given = new Settings(properties);
    String region =
        given
            .get("client.region")
            .or(() -> given.get("s3.region"))
            .or(() -> Optional.ofNullable(System.getenv("AWS_REGION")))
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "The table is in S3, and its region is unknown; give the property client.region"));
    Optional<URI> endpoint = given.get("s3.endpoint", URI::create);
    S3Settings.Keys keys =
        given
            .get("s3.access-key-id")
            .map(
                access ->
                    new S3Settings.Keys(
                        access,
                        given.get("s3.secret-access-key").orElse(""),
                        given.get("s3.session-token").orElse(null)))
            .orElse(null);
    return new S3Settings(
        bucket,
        "",
        region,
        endpoint.orElse(null),
        given.flag("s3.path-style-access", endpoint.isPresent()),
        keys,
        encryption(given),
        Long.MAX_VALUE);
  }

  private static Map<String, String> encryption(Settings given) {
    String header = "x-amz-server-side-encryption";
    return switch (Ascii.toLowerCase(given.get("s3.sse.type").orElse("none"))) {
      case "none" -> Map.of();
      case "s3" -> Map.of(header, "AES256");
      case "kms" ->
          given
              .get("s3.sse.key")
              .map(key -> Map.of(header, "aws:kms", header + "-aws-kms-key-id", key))
              .orElse(Map.of(header, "aws:kms"));
      default -> throw new InvalidInputException("s3.sse.type must be none, s3 or kms");
    };
  }
}
