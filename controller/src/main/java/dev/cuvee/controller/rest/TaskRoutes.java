package dev.cuvee.controller.rest;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import dev.cuvee.controller.catalog.Catalog;
import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.catalog.TaskSnapshot;
import dev.cuvee.controller.tasks.Scheduled;
import dev.cuvee.controller.tasks.Subtasks;
import dev.cuvee.controller.tasks.TaskQueue;
import dev.cuvee.controller.tasks.TaskState;
import dev.cuvee.controller.tasks.TaskTypes;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.SubtaskRecord;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Scheduling tasks and watching them. */
public final class TaskRoutes implements Routes {
  private final Catalog catalog;
  private final TaskQueue queue;
  private final TaskTypes types;

  public TaskRoutes(Catalog catalog, TaskQueue queue, TaskTypes types) {
    this.catalog = catalog;
    this.queue = queue;
    this.types = types;
  }

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.post("/tasks/schedule", this::schedule);
    routes.get("/tasks/tasktypes", ctx -> ctx.json(types.names()));

    routes.get("/tasks/task/{task}/state", ctx -> ctx.json(TaskState.of(task(ctx))));
    routes.get("/tasks/task/{task}/debug", ctx -> ctx.json(debug(ctx, task(ctx))));
    routes.get("/tasks/task/{task}/config", this::taskConfig);
    routes.get("/tasks/subtask/{task}/state", ctx -> bySubtask(ctx, TaskViews::state));
    routes.get("/tasks/subtask/{task}/config", this::subtaskConfig);
    routes.get(
        "/tasks/subtask/{task}/progress",
        ctx -> bySubtask(ctx, subtask -> TaskViews.progress(subtask, queue.progress(subtask))));

    routes.get("/tasks/{type}/state", this::queueState);
    routes.get(
        "/tasks/{type}/tasks",
        ctx -> ctx.json(tasksOfType(ctx).stream().map(TaskSnapshot::name).toList()));
    routes.get("/tasks/{type}/taskstates", ctx -> byTask(ctx, tasksOfType(ctx), TaskState::of));
    routes.get("/tasks/{type}/taskcounts", ctx -> byTask(ctx, tasksOfType(ctx), TaskViews::counts));
    routes.get(
        "/tasks/{type}/debug", ctx -> byTask(ctx, tasksOfType(ctx), task -> debug(ctx, task)));
    routes.get("/tasks/{type}/{table}/state", ctx -> byTask(ctx, tasksOfTable(ctx), TaskState::of));
  }

  private void schedule(Context ctx) {
    String type = Strings.emptyToNull(ctx.queryParam("taskType"));
    String table = Strings.emptyToNull(ctx.queryParam("tableName"));
    Collection<String> chosen =
        type == null ? types.names() : List.of(types.generator(type).taskType());
    if (type != null && table != null && !types.generator(type).isEnabled(catalog.table(table))) {
      throw new InvalidInputException(
          "Table %s has no %s under task.taskTypeConfigsMap in its config".formatted(table, type));
    }
    Map<String, String> reply = new LinkedHashMap<>();
    List<Map.Entry<String, String>> errors = new ArrayList<>();
    for (String each : chosen) {
      Scheduled scheduled = queue.schedule(each, table, "MANUAL_TRIGGER");
      reply.put(each, scheduled.task().orElse(""));
      errors.addAll(scheduled.errorsByTable().entrySet());
    }
    String errorText =
        errors.stream().map(e -> e.getKey() + ": " + e.getValue()).collect(joining("; "));
    if (!errors.isEmpty() && reply.values().stream().allMatch(String::isEmpty)) {
      throw new IllegalStateException("Planning failed for " + errorText);
    }
    reply.put("generationErrors", errorText);
    reply.put("schedulingErrors", "");
    ctx.json(reply);
  }

  /** The queue of a known type is always running. */
  private void queueState(Context ctx) {
    types.generator(ctx.pathParam("type"));
    ctx.json(TaskState.IN_PROGRESS);
  }

  private void taskConfig(Context ctx) {
    TaskSnapshot task = task(ctx);
    ctx.json(task.subtasks().stream().map(subtask -> TaskViews.config(task, subtask)).toList());
  }

  private void subtaskConfig(Context ctx) {
    TaskSnapshot task = task(ctx);
    bySubtask(ctx, subtask -> TaskViews.config(task, subtask));
  }

  private static TaskViews.Debug debug(Context ctx, TaskSnapshot task) {
    String verbosity = ctx.queryParam("verbosity");
    return TaskViews.debug(task, verbosity != null && !verbosity.equals("0"));
  }

  private TaskSnapshot task(Context ctx) {
    return catalog.state().task(ctx.pathParam("task"));
  }

  /** Oldest first. */
  private List<TaskSnapshot> tasksOfType(Context ctx) {
    String type = types.generator(ctx.pathParam("type")).taskType();
    return catalog.state().tasks().stream()
        .filter(task -> task.type().equals(type))
        .sorted(Comparator.comparingLong(task -> task.record().getCreatedMs()))
        .toList();
  }

  private List<TaskSnapshot> tasksOfTable(Context ctx) {
    TableSnapshot table = catalog.table(ctx.pathParam("table"));
    return tasksOfType(ctx).stream()
        .filter(task -> task.subtasks().stream().anyMatch(s -> s.getTableId().equals(table.id())))
        .toList();
  }

  private static void byTask(
      Context ctx, List<TaskSnapshot> tasks, Function<TaskSnapshot, Object> view) {
    Map<String, Object> reply = new LinkedHashMap<>();
    tasks.forEach(task -> reply.put(task.name(), view.apply(task)));
    ctx.json(reply);
  }

  private void bySubtask(Context ctx, Function<SubtaskRecord, Object> view) {
    Map<String, Object> reply = new LinkedHashMap<>();
    task(ctx).subtasks().forEach(subtask -> reply.put(Subtasks.name(subtask), view.apply(subtask)));
    ctx.json(reply);
  }
}
