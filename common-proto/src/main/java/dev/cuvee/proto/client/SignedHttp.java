package dev.cuvee.proto.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cuvee.proto.SignedRequest;
import io.grpc.Context;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOSupplier;

/**
 * Sends signed requests to an object store, and retries after transient failures. Each try is
 * signed again, in case the signature has expired. Errors quote neither the URL nor the store's
 * answer, since both may hold a signature.
 */
final class SignedHttp {
  private static final int TRIES = 8;
  private static final long FIRST_PAUSE_MS = 100;
  private static final long GRACE_SECONDS = 20;
  private static final long SLOWEST_BYTES_PER_SECOND = 64 << 10;

  /** S3 answers an expired signature with 403. */
  private static final Set<Integer> TRANSIENT_STATUSES =
      Set.of(403, 408, 409, 429, 500, 502, 503, 504);

  /** S3 sends these error codes with status 400. */
  private static final Set<String> TRANSIENT_CODES =
      Set.of("BadDigest", "ExpiredToken", "IncompleteBody", "RequestTimeout");

  private static final Pattern ERROR_CODE = Pattern.compile("<Code>([\\w.]{1,64})</Code>");
  private static final OutboundProxy PROXY = new OutboundProxy();
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(PROXY)
          .connectTimeout(Duration.ofSeconds(5))
          .build();

  private SignedHttp() {}

  /**
   * Returns a success or a 404.
   *
   * @param action completes "Could not ..."
   * @param bytes how many will move, which sets the time allowed
   */
  static HttpResponse<byte[]> send(
      String action,
      long bytes,
      IOSupplier<SignedRequest> signer,
      Consumer<HttpRequest.Builder> method)
      throws IOException {
    try {
      for (int tries = 1; ; tries++) {
        HttpRequest request = request(signer.get(), method);
        String problem;
        boolean isTransient = true;
        try {
          HttpResponse<byte[]> response = exchange(request, bytes);
          int status = response.statusCode();
          if (status / 100 == 2 || status == 404) {
            return response;
          }
          String code = errorCode(response);
          problem = "it answered %d %s".formatted(status, code).strip();
          isTransient = TRANSIENT_STATUSES.contains(status) || TRANSIENT_CODES.contains(code);
        } catch (ExecutionException | TimeoutException | CancellationException e) {
          Throwable cause = e.getCause() == null ? e : e.getCause();
          problem = "the transfer broke (%s)".formatted(cause.getClass().getSimpleName());
        }
        if (!isTransient || tries == TRIES) {
          throw new IOException(
              "Could not %s at %s: %s".formatted(action, request.uri().getAuthority(), problem));
        }
        Thread.sleep(ThreadLocalRandom.current().nextLong(FIRST_PAUSE_MS << (tries - 1)));
      }
    } catch (InterruptedException e) {
      throw SegmentTransfer.interrupted();
    }
  }

  private static HttpRequest request(SignedRequest signed, Consumer<HttpRequest.Builder> method) {
    URI url = URI.create(signed.getUrl());
    HttpRequest.Builder request = HttpRequest.newBuilder(url);
    PROXY.authorization(url).ifPresent(login -> request.header("Proxy-Authorization", login));
    signed.getHeadersMap().forEach(request::header);
    method.accept(request);
    return request.build();
  }

  /** The client's own time-out ends with the headers, and would let a stalled body hang. */
  private static HttpResponse<byte[]> exchange(HttpRequest request, long bytes)
      throws InterruptedException, ExecutionException, TimeoutException {
    Future<HttpResponse<byte[]>> response =
        HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
    Context.CancellationListener onCancel = cancelled -> response.cancel(true);
    Context.current().addListener(onCancel, Runnable::run);
    try {
      return response.get(GRACE_SECONDS + bytes / SLOWEST_BYTES_PER_SECOND, SECONDS);
    } finally {
      Context.current().removeListener(onCancel);
      if (!response.isDone()) {
        response.cancel(true);
      }
    }
  }

  private static String errorCode(HttpResponse<byte[]> response) {
    Matcher code = ERROR_CODE.matcher(new String(response.body(), UTF_8));
    return code.find() ? code.group(1) : "";
  }
}
