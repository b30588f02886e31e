package dev.cuvee.controller.api.tasks;

import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.queue.timers.PeriodicTask;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.format.InvalidInputException;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** {@code /periodictask}. A requested run has finished when the reply comes. */
public record PeriodicTaskRoutes(Catalog catalog, List<PeriodicTask> tasks) implements Routes {
  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/periodictask/names", ctx -> ctx.json(names()));
    routes.get("/periodictask/run", this::run);
    routes.post("/periodictask/run", this::run);
  }

  private List<String> names() {
    return tasks.stream().map(PeriodicTask::name).toList();
  }

  private void run(Context ctx) throws IOException {
    Requests.allowOnly(ctx, "taskname", "tableName", "type");
    PeriodicTask task = named(Requests.parameter(ctx, "taskname"));
    String table = Requests.parameter(ctx, "tableName");
    if (table.isEmpty()) {
      task.runForAll();
    } else {
      task.runFor(catalog.table(Requests.offline(ctx, table)).name());
    }
    String id = "api-" + UUID.randomUUID().toString().substring(0, 8);
    ctx.json(Map.of("taskId", id, "isSuccessful", true));
  }

  private PeriodicTask named(String name) {
    if (name.isEmpty()) {
      throw new InvalidInputException("taskname is required; use one of " + names());
    }
    return tasks.stream()
        .filter(task -> task.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new NotFoundException("Periodic task '" + name + "' not found."));
  }
}
