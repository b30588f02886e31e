package dev.cuvee.controller.api.tables;

import dev.cuvee.controller.advice.health.ConfigProblems;
import dev.cuvee.controller.advice.health.TableHealth;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.time.InstantSource;

/** Advice on the size of a table's segments. */
public record HealthRoutes(Catalog catalog, InstantSource clock) implements Routes {
  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/tables/{table}/health", this::show);
  }

  private void show(Context ctx) {
    TableSnapshot table = Requests.table(ctx, catalog);
    ctx.json(
        TableHealth.of(table, Requests.count(ctx, "targetRows"), clock.instant())
            .with(ConfigProblems.of(catalog.state(), table)));
  }
}
