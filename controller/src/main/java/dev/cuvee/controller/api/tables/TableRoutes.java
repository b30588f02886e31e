package dev.cuvee.controller.api.tables;

import com.fasterxml.jackson.databind.util.RawValue;
import dev.cuvee.controller.advice.health.ConfigProblems;
import dev.cuvee.controller.api.attached.Attachments;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Requests.Saved;
import dev.cuvee.controller.api.rest.Requests.Status;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.api.rest.Secrets;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.upkeep.definitions.Definitions;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;

/** {@code /tables}. */
public record TableRoutes(
    Catalog catalog,
    Definitions definitions,
    RetentionManager retention,
    Attachments attachments,
    InstantSource clock)
    implements Routes {
  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/tables", this::list);
    routes.post("/tables", this::add);
    routes.post("/tables/validate", this::validate);
    routes.get(
        "/tables/{table}",
        ctx ->
            ctx.json(Map.of("OFFLINE", shown(Requests.table(ctx, catalog).storedConfig().json()))));
    routes.get("/tables/{table}/health", this::health);
    routes.put("/tables/{table}", this::update);
    routes.delete("/tables/{table}", this::delete);
    routes.get(
        "/tables/{table}/schema",
        ctx -> ctx.json(SchemaRoutes.shown(catalog.state(), Requests.table(ctx, catalog).name())));
  }

  static RawValue shown(String configJson) {
    return new RawValue(Secrets.maskedTable(configJson));
  }

  private void list(Context ctx) {
    Set<String> names = Requests.asksForRealtime(ctx) ? Set.of() : catalog.state().tableNames();
    ctx.json(Map.of("tables", names));
  }

  private void health(Context ctx) throws IOException {
    TableSnapshot table = attachments.current(Requests.table(ctx, catalog));
    ctx.json(
        attachments
            .health(table, Requests.count(ctx, "targetRows"), clock.instant())
            .with(ConfigProblems.of(catalog.state(), table)));
  }

  private void add(Context ctx) {
    String json = Requests.body(ctx);
    TableConfig saved =
        catalog.compute(
            tx -> {
              TableConfig config = definitions.parseTable(tx.state(), json);
              if (tx.state().findTable(config.name()).isPresent()) {
                throw new ConflictException(
                    "Table config for %s already exists. Use PUT to update it."
                        .formatted(TableNames.typed(config.name())));
              }
              definitions.saveTable(tx, config);
              return config;
            });
    ctx.json(
        new Saved(
            saved.unrecognized(),
            "Table " + TableNames.typed(saved.name()) + " successfully added"));
  }

  private void validate(Context ctx) {
    CatalogState state = catalog.state();
    TableConfig config = definitions.parseTable(state, Requests.body(ctx));
    definitions.checkTable(state, config);
    ctx.json(
        Map.of("OFFLINE", shown(config.json()), "unrecognizedProperties", config.unrecognized()));
  }

  private void update(Context ctx) {
    String name = Requests.tableName(ctx);
    String json = Requests.body(ctx);
    TableConfig saved =
        catalog.compute(
            tx -> {
              Requests.checkSameName("table", tx.table(name).name(), TableConfig.nameIn(json));
              TableConfig config = definitions.parseTable(tx.state(), json);
              definitions.saveTable(tx, Secrets.restored(config, tx.table(name)));
              return config;
            });
    ctx.json(new Saved(saved.unrecognized(), "Table config updated for " + name));
  }

  private void delete(Context ctx) throws IOException {
    String name = Requests.tableName(ctx);
    TableSnapshot dropped = catalog.compute(tx -> new DefinitionWriter(tx).dropTable(name));
    retention.retireDropped(dropped);
    ctx.json(new Status("Tables: [" + dropped.nameWithType() + "] deleted"));
  }
}
