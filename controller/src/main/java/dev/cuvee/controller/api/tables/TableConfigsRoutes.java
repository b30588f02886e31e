package dev.cuvee.controller.api.tables;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Requests.Saved;
import dev.cuvee.controller.api.rest.Requests.Status;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.api.rest.Secrets;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.upkeep.definitions.Definitions;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** {@code /tableConfigs}: a table and its schema, saved or deleted in one step. */
public record TableConfigsRoutes(
    Catalog catalog, Definitions definitions, RetentionManager retention) implements Routes {
  private record Posted(TableConfig config, Map<String, JsonNode> unrecognized) {}

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/tableConfigs", ctx -> ctx.json(catalog.state().tableNames()));
    routes.post("/tableConfigs", this::add);
    routes.post("/tableConfigs/validate", this::validate);
    routes.get("/tableConfigs/{table}", this::show);
    routes.put("/tableConfigs/{table}", this::update);
    routes.delete("/tableConfigs/{table}", this::delete);
  }

  private void show(Context ctx) {
    TableSnapshot table = Requests.table(ctx, catalog);
    JsonNode schema = SchemaRoutes.shown(catalog.state(), table.name());
    ctx.json(shown(table.name(), schema, table.storedConfig().json()));
  }

  private void add(Context ctx) {
    Posted posted = read(ctx);
    String name = posted.config().name();
    catalog.update(
        tx -> {
          if (tx.state().findTable(name).isPresent()) {
            throw new InvalidInputException(
                "TableConfigs: " + name + " already exists. Use PUT to update existing config");
          }
          definitions.saveTable(tx, posted.config());
        });
    ctx.json(new Saved(posted.unrecognized(), "TableConfigs " + name + " successfully added"));
  }

  private void validate(Context ctx) {
    Posted posted = read(ctx);
    TableConfig config = posted.config();
    definitions.checkTable(catalog.state(), config);
    ctx.json(
        shown(config.name(), SchemaJson.toTree(config.schema()), config.json())
            .putPOJO("unrecognizedProperties", posted.unrecognized()));
  }

  private void update(Context ctx) {
    String name = Requests.tableName(ctx);
    Posted posted = read(ctx);
    catalog.update(
        tx -> {
          Requests.checkSameName("table", tx.table(name).name(), posted.config().name());
          definitions.saveTable(tx, Secrets.restored(posted.config(), tx.table(name)));
        });
    ctx.json(new Saved(posted.unrecognized(), "TableConfigs updated for " + name));
  }

  private void delete(Context ctx) throws IOException {
    String name = Requests.tableName(ctx);
    TableSnapshot dropped =
        catalog.compute(
            tx -> {
              TableSnapshot table = new DefinitionWriter(tx).dropTable(name);
              new DefinitionWriter(tx).dropSchema(table.name());
              return table;
            });
    retention.retireDropped(dropped);
    ctx.json(new Status("Deleted TableConfigs: " + dropped.name()));
  }

  private static ObjectNode shown(String name, JsonNode schema, String configJson) {
    ObjectNode shown = JsonNodeFactory.instance.objectNode().put("tableName", name);
    shown.set("schema", schema);
    return shown.putRawValue("offline", TableRoutes.shown(configJson));
  }

  private static Posted read(Context ctx) {
    JsonSection body = JsonSection.parse(Requests.body(ctx), "table configs");
    if (body.node().hasNonNull("realtime")) {
      throw new InvalidInputException("realtime: REALTIME tables are not supported; use offline");
    }
    SchemaJson schema = SchemaJson.read(body.document("schema"));
    TableConfig config = TableConfig.parse(body.document("offline"), schema.schema());
    String name = TableNames.raw(body.text("tableName").orElse(config.name()));
    if (!name.equals(config.name()) || !name.equals(schema.schema().name())) {
      throw new InvalidInputException(
          "tableName '%s', schema.schemaName '%s' and offline.tableName '%s' must be the same"
              .formatted(name, schema.schema().name(), config.name()));
    }
    Map<String, JsonNode> unrecognized = new LinkedHashMap<>(body.unrecognized());
    unrecognized.remove("/realtime");
    schema.unrecognized().forEach((path, value) -> unrecognized.put("/schema" + path, value));
    config.unrecognized().forEach((path, value) -> unrecognized.put("/offline" + path, value));
    return new Posted(config, unrecognized);
  }
}
