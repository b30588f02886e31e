package dev.cuvee.controller.api.console;

import com.google.common.hash.Hashing;
import com.google.common.io.Files;
import com.google.common.io.Resources;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.proto.security.HttpGuard;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.Header;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.net.URL;

/** The console's page and its files. They hold no data, so anyone may load them. */
public final class ConsolePages implements Routes {
  /** Trusted Types make the browser refuse any string that a script would have parsed as HTML. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
          + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/", ctx -> send(ctx, "index.html"));
    routes.get("/console/<file>", ctx -> send(ctx, ctx.pathParam("file")));
  }

  /** Answers with a resource of this package, if the request is for a page. */
  public static void send(Context ctx, String file) throws IOException {
    URL resource = HttpGuard.isPage(ctx) ? ConsolePages.class.getResource(file) : null;
    if (resource == null) {
      throw new NotFoundException("The console has no file " + file);
    }
    byte[] content = Resources.toByteArray(resource);
    ctx.header(Header.CONTENT_SECURITY_POLICY, POLICY)
        .header(Header.REFERRER_POLICY, "no-referrer")
        .header(Header.CACHE_CONTROL, "no-cache")
        .header(Header.ETAG, "\"" + Hashing.crc32c().hashBytes(content) + "\"")
        .contentType(
            ContentType.mimeTypeByExtension(Files.getFileExtension(file)) + "; charset=utf-8")
        .result(content);
  }
}
