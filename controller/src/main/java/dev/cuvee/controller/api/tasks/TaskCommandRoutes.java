package dev.cuvee.controller.api.tasks;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Requests.Status;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.queue.tasks.MinionTags;
import dev.cuvee.controller.queue.tasks.Scheduled;
import dev.cuvee.controller.queue.tasks.TaskControl;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.format.InvalidInputException;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Beginning, stopping and deleting tasks. */
public record TaskCommandRoutes(
    Catalog catalog, TaskQueue queue, TaskControl control, TaskTypes types) implements Routes {
  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.post("/tasks/schedule", this::schedule);
    routes.post("/tasks/execute", this::execute);
    routes.put("/tasks/task/{task}/cancel", this::cancel);
    routes.post("/tasks/task/{task}/cancel", this::cancel);
    routes.delete("/tasks/task/{task}", this::delete);
    routes.put("/tasks/{type}/stop", ctx -> onQueue(ctx, control::stop, "stopped"));
    routes.put("/tasks/{type}/resume", ctx -> onQueue(ctx, control::resume, "resumed"));
    routes.put("/tasks/{type}/cleanup", ctx -> onQueue(ctx, control::cleanUp, "cleaned up"));
    routes.delete("/tasks/{type}", ctx -> onQueue(ctx, control::deleteQueue, "deleted"));
  }

  private void schedule(Context ctx) {
    Requests.allowOnly(ctx, "taskType", "tableName", MinionTags.KEY, "type");
    String type = Requests.parameter(ctx, "taskType");
    String table = Requests.parameter(ctx, "tableName");
    String tag = Requests.parameter(ctx, MinionTags.KEY);
    Collection<String> chosen =
        type.isEmpty() ? types.names() : List.of(types.generator(type).taskType());
    Set<String> tables =
        table.isEmpty() ? Set.of() : Set.of(catalog.table(Requests.offline(ctx, table)).name());
    if (!type.isEmpty() && !table.isEmpty()) {
      types.generator(type).checkEnabled(catalog.table(table));
    }
    Map<String, String> reply = new LinkedHashMap<>();
    List<Scheduled> results = new ArrayList<>();
    for (String each : chosen) {
      Scheduled scheduled = queue.schedule(TaskOrder.manual(each, tables, tag));
      reply.put(each, scheduled.task().orElse(""));
      results.add(scheduled);
    }
    failIfAllFailed(results);
    reply.put("generationErrors", errors(results));
    reply.put("schedulingErrors", obstacles(results));
    ctx.json(reply);
  }

  private void execute(Context ctx) {
    JsonNode body = Requests.jsonObject(ctx);
    Requests.allowOnly(body, "taskType", "tableName", "taskName", "taskConfigs");
    String type = types.generator(required(body, "taskType")).taskType();
    TableSnapshot table = catalog.table(required(body, "tableName"));
    Map<String, String> configs = Requests.texts("taskConfigs", body.path("taskConfigs"));
    String name = body.path("taskName").asText("");
    Scheduled scheduled = queue.schedule(TaskOrder.adHoc(type, table.name(), name, configs));
    failIfAllFailed(List.of(scheduled));
    ctx.json(scheduled.task().map(task -> Map.of(table.nameWithType(), task)).orElse(Map.of()));
  }

  private static String required(JsonNode body, String key) {
    String text = body.path(key).asText("");
    if (text.isEmpty()) {
      throw new InvalidInputException(key + " is required");
    }
    return text;
  }

  private static void failIfAllFailed(List<Scheduled> results) {
    if (results.stream().anyMatch(result -> result.task().isPresent())) {
      return;
    }
    if (!errors(results).isEmpty()) {
      throw new IllegalStateException("Planning failed for " + errors(results));
    }
    if (!obstacles(results).isEmpty()) {
      throw new ConflictException(obstacles(results));
    }
  }

  private static String errors(List<Scheduled> results) {
    return results.stream()
        .flatMap(result -> result.errorsByTable().entrySet().stream())
        .map(error -> error.getKey() + ": " + error.getValue())
        .collect(joining("; "));
  }

  private static String obstacles(List<Scheduled> results) {
    return results.stream().flatMap(result -> result.obstacles().stream()).collect(joining("; "));
  }

  private void cancel(Context ctx) {
    String task = ctx.pathParam("task");
    ctx.json(
        new Status(
            control.cancel(task) > 0
                ? "Successfully cancelled task: " + task
                : "Task " + task + " had already finished"));
  }

  private void delete(Context ctx) {
    control.delete(ctx.pathParam("task"));
    ctx.json(new Status("Successfully deleted task: " + ctx.pathParam("task")));
  }

  private void onQueue(Context ctx, Consumer<String> command, String done) {
    String type = types.generator(ctx.pathParam("type")).taskType();
    command.accept(type);
    ctx.json(new Status("Successfully %s tasks for task type: %s".formatted(done, type)));
  }
}
