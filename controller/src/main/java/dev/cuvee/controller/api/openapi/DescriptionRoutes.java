package dev.cuvee.controller.api.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import dev.cuvee.controller.api.console.ConsolePages;
import dev.cuvee.controller.api.rest.Routes;
import io.javalin.http.ContentType;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.function.Supplier;

/** The description, which is written when it is first asked for, and its page. */
public final class DescriptionRoutes implements Routes {
  private final Supplier<byte[]> json =
      Suppliers.memoize(() -> Description.write().toString().getBytes(UTF_8));

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get(
        "/openapi.json", ctx -> ctx.contentType(ContentType.APPLICATION_JSON).result(json.get()));
    routes.get("/api", ctx -> ConsolePages.send(ctx, "reference.html"));
    routes.get("/help", ctx -> ctx.redirect("/api"));
  }
}
