package dev.cuvee.controller.state.deepstore;

import com.google.common.collect.Maps;
import dev.cuvee.proto.SignedRequest;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.presigner.PresignedRequest;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignRequest;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;

/** Signs requests, by S3's clock if ours differs from it. */
final class S3Signer {
  /** A signature is used at once. It lasts this long only to allow for clock skew. */
  private static final Duration LIFE = Duration.ofMinutes(15);

  private static final Duration HARMLESS_SKEW = Duration.ofMinutes(1);

  /** S3 refuses these unless they are signed, and clients add them to a plain read. */
  private static final Pattern READ_HEADERS =
      Pattern.compile("(?i)x-amz-(te|checksum-mode|user-agent)");

  private final S3Presigner presigner;
  private final AwsCredentialsProvider credentials;
  private final String region;
  private final InstantSource s3Clock;

  S3Signer(S3Settings settings, AwsCredentialsProvider credentials, InstantSource s3Clock) {
    this.credentials = credentials;
    this.s3Clock = s3Clock;
    region = settings.region();
    S3Presigner.Builder builder =
        S3Presigner.builder()
            .region(Region.of(region))
            .credentialsProvider(credentials)
            .serviceConfiguration(configuration(settings));
    URI endpoint = settings.endpoint();
    presigner = (endpoint == null ? builder : builder.endpointOverride(endpoint)).build();
  }

  /** With checksum validation, a signed GET may ask S3 to append an MD5 to the bytes. */
  @SuppressWarnings("deprecation") // The presigner has no other switch for it.
  private static S3Configuration configuration(S3Settings settings) {
    return S3Configuration.builder()
        .pathStyleAccessEnabled(settings.pathStyle())
        .checksumValidationEnabled(false)
        .build();
  }

  SignedRequest get(Consumer<GetObjectRequest.Builder> get) {
    return finish(presigner.presignGetObject(r -> r.signatureDuration(LIFE).getObjectRequest(get)));
  }

  SignedRequest put(Consumer<PutObjectRequest.Builder> put) {
    return finish(presigner.presignPutObject(r -> r.signatureDuration(LIFE).putObjectRequest(put)));
  }

  SignedRequest part(Consumer<UploadPartRequest.Builder> part) {
    return finish(
        presigner.presignUploadPart(r -> r.signatureDuration(LIFE).uploadPartRequest(part)));
  }

  /** The range is not signed, so one signature serves all reads of a file. */
  Map<String, List<String>> headers(
      SdkHttpMethod method, URI url, Map<String, List<String>> given) {
    SdkHttpRequest.Builder read =
        SdkHttpRequest.builder()
            .method(method)
            .uri(url)
            .headers(Maps.filterKeys(given, READ_HEADERS.asMatchPredicate()::test));
    return AwsV4HttpSigner.create().sign(signing(read).build()).request().headers();
  }

  private SignedRequest finish(PresignedRequest presigned) {
    Duration skew = Duration.between(Instant.now(), s3Clock.instant()).abs();
    String url =
        skew.compareTo(HARMLESS_SKEW) < 0
            ? presigned.url().toString()
            : signAgain(presigned.httpRequest()).getUri().toString();
    SignedRequest.Builder signed = SignedRequest.newBuilder().setUrl(url);
    presigned
        .signedHeaders()
        .forEach(
            (name, values) -> {
              if (!name.equalsIgnoreCase("host")) {
                signed.putHeaders(name, String.join(",", values));
              }
            });
    return signed.build();
  }

  /** The SDK's client corrects its clock, but its presigner does not, and takes no other clock. */
  private SdkHttpRequest signAgain(SdkHttpRequest presigned) {
    SdkHttpRequest.Builder unsigned = presigned.toBuilder();
    presigned.rawQueryParameters().keySet().stream()
        .filter(name -> name.startsWith("X-Amz-"))
        .forEach(unsigned::removeQueryParameter);
    return AwsV4HttpSigner.create()
        .sign(
            signing(unsigned)
                .putProperty(
                    AwsV4HttpSigner.AUTH_LOCATION, AwsV4HttpSigner.AuthLocation.QUERY_STRING)
                .putProperty(AwsV4HttpSigner.EXPIRATION_DURATION, LIFE)
                .build())
        .request();
  }

  private SignRequest.Builder<AwsCredentialsIdentity> signing(SdkHttpRequest.Builder request) {
    return SignRequest.<AwsCredentialsIdentity>builder(credentials.resolveCredentials())
        .request(request.build())
        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
        .putProperty(AwsV4HttpSigner.REGION_NAME, region)
        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
        .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false)
        .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, false)
        .putProperty(AwsV4HttpSigner.SIGNING_CLOCK, s3Clock.withZone(ZoneOffset.UTC));
  }
}
