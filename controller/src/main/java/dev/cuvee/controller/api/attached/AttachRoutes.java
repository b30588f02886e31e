package dev.cuvee.controller.api.attached;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.upkeep.definitions.Definitions;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** {@code /attachments}: makes Iceberg tables known to the cluster. */
public record AttachRoutes(Catalog catalog, Definitions definitions, Attachments attachments)
    implements Routes {
  /** Every table needs a schema, though an attached one's columns are its catalog's. */
  private static final List<FieldSpec> NO_COLUMNS =
      List.of(FieldSpec.dimension("attached", DataType.STRING));

  /** {@code skipped} says for each other table of a namespace why it was not attached. */
  record Attached(List<String> tables, Map<String, String> skipped) {}

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.post("/attachments", this::attach);
  }

  private void attach(Context ctx) throws IOException {
    JsonNode body = Requests.jsonObject(ctx);
    String name = TableNames.checked(body.path("name").asText());
    Map<String, String> settings = Requests.texts("settings", body.path("settings"));
    if (!body.hasNonNull("namespace")) {
      save(name, settings);
      ctx.json(new Attached(List.of(name), Map.of()));
      return;
    }
    Attached result = new Attached(new ArrayList<>(), new TreeMap<>());
    for (var table : attachments.tablesIn(body.path("namespace").asText(), settings).entrySet()) {
      String own = name + "_" + table.getKey();
      try {
        if (catalog.state().findTable(own).isPresent()) {
          throw new ConflictException("Table %s exists, and keeps its settings".formatted(own));
        }
        save(TableNames.checked(own), table.getValue());
        result.tables.add(own);
      } catch (InvalidInputException | ConflictException e) {
        result.skipped.put(table.getKey(), String.valueOf(e.getMessage()));
      }
    }
    ctx.json(result);
  }

  /** Attaching a table again replaces its settings. */
  private void save(String name, Map<String, String> settings) throws IOException {
    ObjectNode json =
        JsonNodeFactory.instance.objectNode().put("tableName", name).put("tableType", "OFFLINE");
    settings.forEach(
        json.withObject("/task/taskTypeConfigsMap/" + TableConfig.ATTACHED_TASK_TYPE)::put);
    TableConfig config = TableConfig.parse(json.toString(), new Schema(name, NO_COLUMNS));
    attachments.tryOut(settings);
    catalog.update(
        tx -> {
          if (tx.state().findSchema(name).isPresent()
              && tx.state().findTable(name).filter(TableSnapshot::isAttached).isEmpty()) {
            throw new ConflictException("A table or a schema is called %s already".formatted(name));
          }
          definitions.saveTable(tx, config);
        });
  }
}
