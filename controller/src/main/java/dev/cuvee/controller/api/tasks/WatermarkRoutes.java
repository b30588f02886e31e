package dev.cuvee.controller.api.tasks;

import dev.cuvee.controller.api.rest.Requests.Status;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.HeadWriter;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.tasktype.TaskTypes;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A task type's watermarks for a table, which Pinot calls its task metadata. */
public record WatermarkRoutes(Catalog catalog, TaskTypes types) implements Routes {
  record Metadata(
      String id,
      Map<String, String> simpleFields,
      Map<String, Map<String, String>> mapFields,
      Map<String, List<String>> listFields) {}

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/tasks/{type}/{table}/metadata", this::show);
    routes.delete("/tasks/{type}/{table}/metadata", this::clear);
  }

  private void show(Context ctx) {
    TableSnapshot table = catalog.table(ctx.pathParam("table"));
    Map<String, String> fields = new TreeMap<>();
    table
        .watermarks(taskType(ctx))
        .forEach((level, millis) -> fields.put("watermarkMs_" + level, millis.toString()));
    ctx.json(
        fields.isEmpty() ? fields : new Metadata(table.nameWithType(), fields, Map.of(), Map.of()));
  }

  private void clear(Context ctx) {
    String type = taskType(ctx);
    String table = ctx.pathParam("table");
    catalog.update(tx -> new HeadWriter(tx, table).clearWatermarks(type));
    ctx.json(
        new Status(
            "Successfully deleted metadata for task type: %s from table: %s"
                .formatted(type, table)));
  }

  private String taskType(Context ctx) {
    return types.generator(ctx.pathParam("type")).taskType();
  }
}
