package dev.cuvee.controller.api.forwarding;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Stopwatch;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.NotLeaderException;
import dev.cuvee.proto.Address;
import dev.cuvee.proto.security.HttpGuard;
import dev.cuvee.proto.security.Security;
import io.javalin.http.Context;
import io.javalin.http.ServiceUnavailableResponse;
import io.javalin.router.JavalinDefaultRoutingApi;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.InputStreamRequestContent;
import org.eclipse.jetty.client.InputStreamResponseListener;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.ByteBufferPool;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/**
 * Forwards requests to the leader, with their headers, and streams the bodies both ways. During an
 * election a request waits for the winner. A request that may have changed something is never sent
 * twice, and a forwarded request is not forwarded again.
 */
public final class LeaderProxy implements Routes, AutoCloseable {
  private static final Set<String> ANSWERED_HERE =
      Set.of("/health", "/metrics", "/version", "/sql");
  private static final Set<HttpHeader> HOP_BY_HOP_HEADERS =
      EnumSet.of(
          HttpHeader.CONNECTION,
          HttpHeader.DATE,
          HttpHeader.EXPECT,
          HttpHeader.HTTP2_SETTINGS,
          HttpHeader.KEEP_ALIVE,
          HttpHeader.TE,
          HttpHeader.TRANSFER_ENCODING,
          HttpHeader.UPGRADE);

  private static final Duration ELECTION_WAIT = Duration.ofSeconds(10);
  private static final Duration HANDOVER_WAIT = Duration.ofSeconds(1);
  private static final Duration ANSWER_WAIT = Duration.ofHours(1);
  private static final long CONNECT_TIMEOUT_MS = 2_000;
  private static final long POLL_MS = 50;
  private static final int MAX_CONNECTIONS = 256;
  private static final int BUFFER_BYTES = 64 << 10;

  private final BooleanSupplier leads;
  private final Supplier<Optional<Address>> otherLeader;
  private final Security security;
  private @Nullable HttpClient client;
  private volatile Duration leaderWait = ELECTION_WAIT;

  public LeaderProxy(
      BooleanSupplier leads, Supplier<Optional<Address>> otherLeader, Security security) {
    this.leads = leads;
    this.otherLeader = otherLeader;
    this.security = security;
  }

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.before(this::forwardUnlessLeading);
  }

  /** For a controller that is stopping: a successor comes at once, or there is none. */
  public void waitOnlyForHandover() {
    leaderWait = HANDOVER_WAIT;
  }

  @Override
  public synchronized void close() {
    LifeCycle.stop(client);
  }

  private void forwardUnlessLeading(Context ctx) throws IOException, InterruptedException {
    if (ANSWERED_HERE.contains(ctx.path()) || HttpGuard.isPage(ctx)) {
      return;
    }
    Stopwatch waiting = Stopwatch.createStarted();
    while (!leads.getAsBoolean()) {
      if (ctx.header(Requests.FORWARDED) != null || waiting.elapsed().compareTo(leaderWait) > 0) {
        throw new NotLeaderException();
      }
      Optional<Address> leader = otherLeader.get();
      if (leader.isPresent() && forward(ctx, leader.get())) {
        ctx.skipRemainingHandlers();
        return;
      }
      Thread.sleep(POLL_MS);
    }
  }

  /** Returns false if there was no answer, and asking again can do no harm. */
  private boolean forward(Context ctx, Address leader) throws IOException, InterruptedException {
    AtomicBoolean sent = new AtomicBoolean();
    AtomicBoolean sentWhole = new AtomicBoolean();
    Request request =
        copy(ctx.req(), leader)
            .onRequestBegin(begun -> sent.set(true))
            .onRequestSuccess(done -> sentWhole.set(true));
    InputStreamResponseListener answer = new InputStreamResponseListener();
    // Sent on another thread, since the leader may answer before the whole body has been read.
    client().getExecutor().execute(() -> request.send(answer));
    try {
      Response response = awaitHeaders(request, answer, leader);
      if (request.getBody() != null && !sentWhole.get()) {
        // The other thread is still reading from the caller's connection, and would take the start
        // of its next request.
        ctx.res().setHeader("Connection", "close");
      }
      relay(response, answer, ctx);
      return true;
    } catch (ExecutionException e) {
      if (sent.get() && (request.getBody() != null || !request.getMethod().matches("GET|HEAD"))) {
        throw new ServiceUnavailableResponse(
            "The leader did not answer, so the request may or may not have taken effect");
      }
      return false;
    }
  }

  /** A paused leader keeps its connections open, so the wait ends when another takes the lead. */
  private Response awaitHeaders(Request request, InputStreamResponseListener answer, Address leader)
      throws ExecutionException, InterruptedException {
    while (true) {
      try {
        return answer.get(POLL_MS, MILLISECONDS);
      } catch (TimeoutException e) {
        if (leads.getAsBoolean() || !otherLeader.get().orElse(leader).equals(leader)) {
          var unused = request.abort(e);
        }
      }
    }
  }

  private Request copy(HttpServletRequest original, Address leader) throws IOException {
    String query = original.getQueryString();
    Request request =
        client()
            .newRequest(leader.getHost(), leader.getHttpPort())
            .scheme(security.tlsContext().isPresent() ? "https" : "http")
            .method(original.getMethod())
            .path(original.getRequestURI() + (query == null ? "" : "?" + query));
    request.headers(
        headers -> {
          for (String name : Collections.list(original.getHeaderNames())) {
            Collections.list(original.getHeaders(name)).forEach(value -> headers.add(name, value));
          }
          HOP_BY_HOP_HEADERS.forEach(headers::remove);
          headers.put(Requests.FORWARDED, original.getRemoteAddr());
          // This server has already checked the request's host and origin, which the leader would
          // not recognise.
          headers.remove(HttpHeader.HOST);
          headers.put("Sec-Fetch-Site", "same-origin");
        });
    if (original.getContentLengthLong() > 0 || original.getHeader("Transfer-Encoding") != null) {
      var buffers = new ByteBufferPool.Sized(client().getByteBufferPool(), false, BUFFER_BYTES);
      // A request that could not connect closes its body, which the next leader still needs.
      InputStream body = CloseShieldInputStream.wrap(original.getInputStream());
      request.body(new InputStreamRequestContent(null, body, buffers));
    }
    return request;
  }

  private static void relay(Response response, InputStreamResponseListener answer, Context ctx)
      throws IOException {
    try (InputStream body = answer.getInputStream()) {
      ctx.status(response.getStatus());
      response.getHeaders().getFieldNamesCollection().forEach(n -> ctx.res().setHeader(n, null));
      for (HttpField field : response.getHeaders()) {
        if (!HOP_BY_HOP_HEADERS.contains(field.getHeader())) {
          ctx.res().addHeader(field.getName(), field.getValue());
        }
      }
      try {
        body.transferTo(ctx.res().getOutputStream());
      } catch (IOException e) {
        // Aborts the connection. A normal end would make half a body look complete.
        ctx.res().sendError(-1);
      }
    }
  }

  /** Started on first use, so a single controller never starts it. */
  private synchronized HttpClient client() {
    if (client == null) {
      client = startClient();
    }
    return client;
  }

  /** The client must add no header, follow no redirect and decode no body. */
  private HttpClient startClient() {
    HttpClient client = new HttpClient();
    security
        .tlsContext()
        .ifPresent(
            context -> {
              SslContextFactory.Client tls = new SslContextFactory.Client();
              tls.setSslContext(context);
              client.setSslContextFactory(tls);
            });
    client.setConnectTimeout(CONNECT_TIMEOUT_MS);
    client.setIdleTimeout(ANSWER_WAIT.toMillis());
    client.setMaxConnectionsPerDestination(MAX_CONNECTIONS);
    client.setResponseBufferSize(BUFFER_BYTES);
    client.setHttpCookieStore(new HttpCookieStore.Empty());
    client.setUserAgentField(null);
    client.setDefaultRequestContentType(null);
    LifeCycle.start(client);
    client.getProtocolHandlers().clear();
    client.getContentDecoderFactories().clear();
    return client;
  }
}
