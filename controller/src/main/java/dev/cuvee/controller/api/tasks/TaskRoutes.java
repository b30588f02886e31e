package dev.cuvee.controller.api.tasks;

import com.google.common.base.Splitter;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.queue.tasks.Subtasks;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.queue.tasks.TaskState;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.proto.SubtaskRecord;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Watching tasks. */
public record TaskRoutes(Catalog catalog, TaskQueue queue, TaskTypes types) implements Routes {
  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.get("/tasks/tasktypes", ctx -> ctx.json(types.names()));

    routes.get("/tasks/task/{task}/state", ctx -> ctx.json(views().state(task(ctx))));
    routes.get("/tasks/task/{task}/debug", ctx -> ctx.json(debug(ctx, task(ctx))));
    routes.get("/tasks/task/{task}/config", this::taskConfig);
    routes.get(
        "/tasks/task/{task}/runtime/config",
        ctx -> ctx.json(TaskViews.runtimeConfig(task(ctx), queue.policy())));
    routes.get("/tasks/generator/{table}/{type}/debug", this::generatorDebug);
    routes.get("/tasks/subtask/{task}/state", ctx -> bySubtask(ctx, views()::subtaskState));
    routes.get("/tasks/subtask/{task}/config", ctx -> bySubtask(ctx, TaskViews::config));
    routes.get("/tasks/subtask/{task}/progress", ctx -> bySubtask(ctx, views()::progress));

    routes.get("/tasks/{type}/state", this::queueState);
    routes.get(
        "/tasks/{type}/tasks",
        ctx -> ctx.json(tasksOfType(ctx).stream().map(TaskSnapshot::name).toList()));
    routes.get("/tasks/{type}/taskstates", ctx -> byTask(ctx, tasksOfType(ctx), views()::state));
    routes.get("/tasks/{type}/taskcounts", ctx -> byTask(ctx, tasksOfType(ctx), TaskViews::counts));
    routes.get(
        "/tasks/{type}/debug", ctx -> byTask(ctx, tasksOfType(ctx), task -> debug(ctx, task)));
    routes.get(
        "/tasks/{type}/{table}/state", ctx -> byTask(ctx, tasksOfTable(ctx), views()::state));
    routes.get(
        "/tasks/{type}/{table}/debug",
        ctx -> byTask(ctx, tasksOfTable(ctx), task -> debug(ctx, task)));
  }

  private void queueState(Context ctx) {
    ctx.json(catalog.state().isStopped(type(ctx)) ? TaskState.STOPPED : TaskState.IN_PROGRESS);
  }

  private void generatorDebug(Context ctx) {
    TableSnapshot table = catalog.table(ctx.pathParam("table"));
    String type = type(ctx);
    types.generator(type).checkEnabled(table);
    ctx.json(List.of(GeneratorView.of(queue, catalog.state(), types.generator(type), table)));
  }

  private TaskViews views() {
    return new TaskViews(catalog.state(), queue.minions());
  }

  private String type(Context ctx) {
    return types.generator(ctx.pathParam("type")).taskType();
  }

  private void taskConfig(Context ctx) {
    TaskSnapshot task = task(ctx);
    ctx.json(task.subtasks().stream().map(subtask -> TaskViews.config(task, subtask)).toList());
  }

  private TaskViews.Debug debug(Context ctx, TaskSnapshot task) {
    return views().debug(task, Requests.countFromZero(ctx, "verbosity") > 0);
  }

  private TaskSnapshot task(Context ctx) {
    return catalog.state().task(ctx.pathParam("task"));
  }

  /** Oldest first. */
  private List<TaskSnapshot> tasksOfType(Context ctx) {
    return catalog.state().tasks(type(ctx));
  }

  private List<TaskSnapshot> tasksOfTable(Context ctx) {
    TableSnapshot table = catalog.table(ctx.pathParam("table"));
    return tasksOfType(ctx).stream().filter(task -> task.hasSubtaskOf(table)).toList();
  }

  private static void byTask(
      Context ctx, List<TaskSnapshot> tasks, Function<TaskSnapshot, Object> view) {
    Map<String, Object> reply = new LinkedHashMap<>();
    tasks.forEach(task -> reply.put(task.name(), view.apply(task)));
    ctx.json(reply);
  }

  /** {@code subtaskNames} narrows the answer. */
  private void bySubtask(Context ctx, BiFunction<TaskSnapshot, SubtaskRecord, Object> view) {
    TaskSnapshot task = task(ctx);
    Set<String> wanted =
        Set.copyOf(
            Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToList(Requests.parameter(ctx, "subtaskNames")));
    Map<String, Object> reply = new LinkedHashMap<>();
    for (SubtaskRecord subtask : task.subtasks()) {
      if (wanted.isEmpty() || wanted.contains(Subtasks.name(subtask))) {
        reply.put(Subtasks.name(subtask), view.apply(task, subtask));
      }
    }
    ctx.json(reply);
  }
}
