package dev.cuvee.controller.api.rest;

import static java.util.Objects.requireNonNullElse;

import dev.cuvee.controller.state.catalog.NotLeaderException;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Health, version and metrics. */
public record StatusRoutes(BooleanSupplier canServe, PrometheusMeterRegistry meters)
    implements Routes {
  private static final String VERSION =
      requireNonNullElse(StatusRoutes.class.getPackage().getImplementationVersion(), "unreleased");

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/health", this::health);
    routes.get("/version", ctx -> ctx.json(Map.of("cuvee-controller", VERSION)));
    routes.get(
        "/metrics",
        ctx -> ctx.contentType("text/plain; version=0.0.4; charset=utf-8").result(meters.scrape()));
  }

  private void health(Context ctx) {
    if (!canServe.getAsBoolean()) {
      throw new NotLeaderException();
    }
    ctx.result("OK");
  }
}
