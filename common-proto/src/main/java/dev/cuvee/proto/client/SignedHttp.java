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

/**
 * Sends signed requests to an object store, and repeats those that may yet succeed. Each try is
 * signed anew, which also mends an expired signature. Errors quote neither the URL nor the store's
 * answer, since both may hold a signature.
 */
final class SignedHttp {
  @FunctionalInterface
  interface Signer {
    SignedRequest sign() throws IOException;
  }

  private static final int TRIES = 8;
  private static final long FIRST_PAUSE_MS = 100;
  private static final long GRACE_SECONDS = 20;
  private static final long SLOWEST_BYTES_PER_SECOND = 64 << 10;

  /** S3 answers an expired signature with 403. */
  private static final Set<Integer> PASSING_STATUSES =
      Set.of(403, 408, 409, 429, 500, 502, 503, 504);

  /** These come with a 400. */
  private static final Set<String> PASSING_CODES =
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
      String action, long bytes, Signer signer, Consumer<HttpRequest.Builder> method)
      throws IOException {
    try {
      for (int tries = 1; ; tries++) {
        HttpRequest request = request(signer.sign(), method);
        String trouble;
        boolean passing = true;
        try {
          HttpResponse<byte[]> response = exchange(request, bytes);
          int status = response.statusCode();
          if (status / 100 == 2 || status == 404) {
            return response;
          }
          String code = errorCode(response);
          trouble = "it answered %d %s".formatted(status, code).strip();
          passing = PASSING_STATUSES.contains(status) || PASSING_CODES.contains(code);
        } catch (ExecutionException | TimeoutException | CancellationException e) {
          Throwable cause = e.getCause() == null ? e : e.getCause();
          trouble = "the transfer broke (%s)".formatted(cause.getClass().getSimpleName());
        }
        if (!passing || tries == TRIES) {
          throw new IOException(
              "Could not %s at %s: %s".formatted(action, request.uri().getAuthority(), trouble));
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
    Context.CancellationListener breakOff = cancelled -> response.cancel(true);
    Context.current().addListener(breakOff, Runnable::run);
    try {
      return response.get(GRACE_SECONDS + bytes / SLOWEST_BYTES_PER_SECOND, SECONDS);
    } finally {
      Context.current().removeListener(breakOff);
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
