package dev.cuvee.controller.api.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Throwables;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.security.ApiRules;
import dev.cuvee.proto.security.HttpGuard;
import dev.cuvee.proto.security.Security;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.util.JavalinException;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.List;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The controller's HTTP server. An error has Pinot's shape, unless its area has rules of its own.
 */
public final class RestServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RestServer.class);

  /** For a body that is read into memory. Files are streamed, and have limits of their own. */
  private static final long MAX_BODY_BYTES = 64 << 20;

  private static final int DRAIN_SECONDS = 5;

  private final List<Routes> areas;

  private final GracefulHandler requests = new GracefulHandler();
  private final Javalin javalin;

  public RestServer(List<Routes> areas, Security security) {
    this.areas = areas;
    javalin = Javalin.create(config -> configure(config, security));
  }

  /** Port 0 picks a free one. */
  public void start(String host, int port) throws IOException {
    try {
      javalin.start(host, port);
    } catch (JavalinException e) {
      throw new IOException(
          "Could not listen on %s:%d: %s"
              .formatted(host, port, Throwables.getRootCause(e).getMessage()),
          e);
    }
  }

  public int port() {
    return javalin.port();
  }

  /** Refuses new requests, and gives those under way a few seconds. */
  @Override
  public void close() {
    requests.shutdown().copy().completeOnTimeout(null, DRAIN_SECONDS, SECONDS).join();
    javalin.stop();
  }

  private void configure(JavalinConfig config, Security security) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.jetty.modifyServer(server -> server.insertHandler(requests));
    config.http.maxRequestSize = MAX_BODY_BYTES;
    config.http.prefer405over404 = true;
    config.routes.exception(HttpResponseException.class, this::answer);
    config.routes.exception(Exception.class, this::answer);
    HttpGuard.install(config, security, this::rulesFor);
    config.routes.before(RestServer::checkQuery);
    areas.forEach(area -> area.addTo(config.routes));
  }

  /** Javalin drops a parameter that it cannot decode. A deletion would then lose its filter. */
  private static void checkQuery(Context ctx) {
    try {
      var unused = URLDecoder.decode(requireNonNullElse(ctx.queryString(), ""), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("The query has a '%' that begins no escape; write %25", e);
    }
  }

  private ApiRules rulesFor(Context request) {
    return areas.stream()
        .flatMap(area -> area.ownRules(request.path()).stream())
        .findFirst()
        .orElse(Rights::changes);
  }

  private void answer(Exception failure, Context ctx) {
    int status = statusOf(failure);
    if (status == 500) {
      LOG.error("{} {} failed", ctx.method(), ctx.path(), failure);
    }
    String message =
        failure.getCause() instanceof HttpException refusal
            ? refusal.getReason()
            : requireNonNullElse(failure.getMessage(), failure.toString());
    if (ctx.isMultipart()) {
      // Jetty may drop a connection whose upload it gave up on, so the caller must not reuse it.
      ctx.header("Connection", "close");
    }
    rulesFor(ctx).answerError(ctx, status, message);
  }

  private static int statusOf(Exception failure) {
    if (failure instanceof InvalidInputException) {
      return 400;
    } else if (failure instanceof NotFoundException) {
      return 404;
    } else if (failure instanceof ConflictException) {
      return 409;
    } else if (failure instanceof NotLeaderException
        || failure instanceof OutcomeUnknownException) {
      return 503;
    }
    // Jetty wraps its refusal of a malformed body.
    if (failure.getCause() instanceof HttpException refusal) {
      return refusal.getCode();
    }
    return failure instanceof HttpResponseException response ? response.getStatus() : 500;
  }
}
