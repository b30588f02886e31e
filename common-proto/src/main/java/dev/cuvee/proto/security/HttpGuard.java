package dev.cuvee.proto.security;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import dev.cuvee.proto.security.ApiRules.ErrorBody;
import dev.cuvee.proto.security.Users.Role;
import io.javalin.config.JavalinConfig;
import io.javalin.config.JettyConfig;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import io.javalin.json.JavalinJackson;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** Checks the credentials and origin of each request to a role's HTTP server, and sets up TLS. */
public final class HttpGuard {
  private static final Pattern PAGE =
      Pattern.compile("/|/api|/help|/openapi\\.json|/console/[a-z][a-z/-]*\\.(js|css|svg)");
  private static final String ROLE = Role.class.getName();

  private final Users users;
  private final Supplier<WebPages> pages;
  private final Function<Context, ApiRules> rules;

  private HttpGuard(Users users, Supplier<WebPages> pages, Function<Context, ApiRules> rules) {
    this.users = users;
    this.pages = pages;
    this.rules = rules;
  }

  /**
   * Call it before adding any other handler.
   *
   * @param rules those of the API that a request is for
   */
  public static void install(
      JavalinConfig config, Security security, Function<Context, ApiRules> rules) {
    JettyConfig jetty = config.jetty;
    // Javalin learns its host and port only as it starts.
    Supplier<WebPages> pages =
        Suppliers.memoize(
            () -> new WebPages(requireNonNullElse(jetty.host, ""), security.allowedHosts()));
    config.routes.before(new HttpGuard(security.users(), pages, rules)::check);
    jetty.modifyServer(server -> server.setErrorHandler(HttpGuard::answerMalformed));
    security
        .tls()
        .ifPresent(tls -> jetty.addConnector((server, http) -> https(server, http, jetty, tls)));
  }

  /**
   * Whether the request is for one of the fixed files that make up a page. They hold no data, so
   * they need no credentials and any site may link to them.
   */
  public static boolean isPage(Context request) {
    return request.method().equals(HandlerType.GET) && PAGE.matcher(request.path()).matches();
  }

  /** Whether the caller of this request has the right to change things. */
  public static boolean mayChange(Context request) {
    return request.<Role>attribute(ROLE) != Role.READER;
  }

  private void check(Context request) throws IOException {
    request.header("X-Content-Type-Options", "nosniff");
    if (request.path().equals("/health") || isPage(request)) {
      return;
    }
    boolean changing = rules.apply(request).changes(request);
    if (WebPages.mayBeFromAnotherSite(request, changing)) {
      refuse(request, HttpStatus.FORBIDDEN, "A page of another site may not call this server");
    } else if (users.isEmpty()) {
      checkHost(request);
    } else if (!rules.apply(request).isSignIn(request)) {
      checkUser(request, changing);
    }
  }

  private void checkHost(Context request) {
    String host = request.req().getServerName();
    if (!pages.get().isOwnName(host)) {
      refuse(
          request,
          HttpStatus.FORBIDDEN,
          "This server does not know itself as %s; add the name to %s"
              .formatted(host, Security.HOSTS));
    }
  }

  private void checkUser(Context request, boolean changing) throws IOException {
    Optional<Role> role = users.roleOf(request.header("Authorization"));
    role.ifPresent(known -> request.attribute(ROLE, known));
    if (role.isEmpty()) {
      // A page that asks for credentials itself must not set off the browser's own prompt.
      boolean byScript = request.header("X-Requested-With") != null;
      request.header(
          "WWW-Authenticate",
          byScript ? "Bearer realm=\"Cuvee\"" : "Basic realm=\"Cuvee\", charset=\"UTF-8\"");
      refuse(request, HttpStatus.UNAUTHORIZED, "The credentials are missing or wrong");
    } else if (changing && role.get() != Role.ADMIN) {
      if (request.header("Expect") == null) {
        // A client that is still sending would see a broken connection instead of the reason.
        request.req().getInputStream().transferTo(OutputStream.nullOutputStream());
      }
      refuse(request, HttpStatus.FORBIDDEN, "This user may only read");
    }
  }

  private void refuse(Context request, HttpStatus status, String reason) {
    // With its body unread, a connection cannot serve another request.
    request.header("Connection", "close");
    rules.apply(request).answerError(request, status.getCode(), reason);
    request.skipRemainingHandlers();
  }

  /** Jetty refuses a bad path or header before any route sees it, by default with a web page. */
  private static boolean answerMalformed(Request request, Response response, Callback done) {
    ErrorBody refusal =
        new ErrorBody(
            response.getStatus(), String.valueOf(request.getAttribute(ErrorHandler.ERROR_MESSAGE)));
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, ContentType.JSON);
    Content.Sink.write(
        response, true, new JavalinJackson().toJsonString(refusal, ErrorBody.class), done);
    return true;
  }

  private static ServerConnector https(
      Server server, HttpConfiguration http, JettyConfig jetty, Tls tls) {
    SslContextFactory.Server ssl = new SslContextFactory.Server();
    ssl.setSslContext(tls.context());
    // The client checks that the certificate matches the host name.
    http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
    ServerConnector connector = new ServerConnector(server, ssl, new HttpConnectionFactory(http));
    connector.setHost(jetty.host);
    connector.setPort(jetty.port);
    return connector;
  }
}
