package dev.cuvee.controller.api.compaction;

import static com.google.common.base.Ascii.toLowerCase;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Ints;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.api.rest.Secrets;
import dev.cuvee.controller.queue.tasks.TaskControl;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.work.compaction.CompactionOrder;
import dev.cuvee.controller.work.compaction.CompactionStatus;
import dev.cuvee.controller.work.compaction.CompactionStatus.RunnerCode;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.time.Interval;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Druid's task API. */
public record CompactionRoutes(Catalog catalog, Compactions compactions, TaskControl control)
    implements Routes {
  private static final String ROOT = "/druid/indexer/v1";
  private static final Map<String, RunnerCode> STATES =
      Map.of(
          "waiting", RunnerCode.WAITING,
          "pending", RunnerCode.PENDING,
          "running", RunnerCode.RUNNING,
          "complete", RunnerCode.NONE);

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.post(
        ROOT + "/task", ctx -> ctx.json(Map.of("task", compactions.submit(Requests.body(ctx)))));
    routes.get(
        ROOT + "/task/{id}",
        ctx ->
            answer(
                ctx, "payload", Secrets.masked(Json.tree(task(ctx).config(CompactionOrder.SPEC)))));
    routes.get(
        ROOT + "/task/{id}/status", ctx -> answer(ctx, "status", CompactionViews.full(task(ctx))));
    routes.get(ROOT + "/task/{id}/reports", ctx -> ctx.json(CompactionViews.reports(task(ctx))));
    routes.get(ROOT + "/task/{id}/log", this::log);
    routes.post(ROOT + "/task/{id}/shutdown", this::shutDown);
    routes.post(ROOT + "/datasources/{dataSource}/shutdownAllTasks", this::shutDownAll);
    routes.post(ROOT + "/taskStatus", this::statuses);
    routes.get(ROOT + "/tasks", ctx -> list(ctx, state(ctx)));
    STATES.forEach(
        (name, code) ->
            routes.get(ROOT + "/" + name + "Tasks", ctx -> list(ctx, Optional.of(code))));
  }

  private CompactionStatus task(Context ctx) {
    return Compactions.get(catalog.state(), ctx.pathParam("id"));
  }

  private static void answer(Context ctx, String key, JsonNode value) {
    ctx.json(Map.of("task", ctx.pathParam("id"), key, value));
  }

  /** A negative offset counts from the end. */
  private void log(Context ctx) {
    byte[] log = CompactionViews.log(task(ctx)).getBytes(UTF_8);
    int offset = number(ctx, "offset").orElse(0);
    int from = Ints.constrainToRange(offset < 0 ? log.length + offset : offset, 0, log.length);
    ctx.contentType("text/plain; charset=utf-8").result(Arrays.copyOfRange(log, from, log.length));
  }

  private void shutDown(Context ctx) {
    CompactionStatus task = task(ctx);
    if (control.cancel(task.task().name()) == 0) {
      throw new NotFoundException("Task [%s] is over".formatted(task.id()));
    }
    ctx.json(Map.of("task", task.id()));
  }

  private void shutDownAll(Context ctx) {
    String dataSource = ctx.pathParam("dataSource");
    List<CompactionStatus> open =
        Compactions.tasks(catalog.state()).stream()
            .filter(task -> task.dataSource().equals(dataSource) && !task.task().isFinished())
            .toList();
    if (open.isEmpty()) {
      throw new NotFoundException("No task of [%s] is running".formatted(dataSource));
    }
    open.forEach(task -> control.cancel(task.task().name()));
    ctx.json(Map.of("dataSource", dataSource));
  }

  private void statuses(Context ctx) {
    JsonNode ids = Json.tree(Requests.body(ctx));
    if (!ids.isArray()) {
      throw new InvalidInputException("The body must be a list of task ids");
    }
    CatalogState state = catalog.state();
    Map<String, ObjectNode> statuses = new LinkedHashMap<>();
    for (JsonNode id : ids) {
      Compactions.find(state, id.asText())
          .ifPresent(task -> statuses.put(task.id(), CompactionViews.brief(task)));
    }
    ctx.json(statuses);
  }

  /** {@code max} and {@code createdTimeInterval} limit only the tasks that are over. */
  private void list(Context ctx, Optional<RunnerCode> state) {
    Interval created = Requests.interval(ctx, "createdTimeInterval");
    int finishedToList = number(ctx, "max").orElse(Integer.MAX_VALUE);
    boolean asksForCompactions = parameter(ctx, "type").orElse("compact").equals("compact");
    Optional<String> dataSource = parameter(ctx, "datasource");
    List<ObjectNode> listed = new ArrayList<>();
    for (CompactionStatus task : Compactions.tasks(catalog.state())) {
      Interval moment = new Interval(task.createdMs(), task.createdMs() + 1);
      boolean wanted =
          asksForCompactions
              && dataSource.map(task.dataSource()::equals).orElse(true)
              && state.map(task.runnerCode()::equals).orElse(true);
      if (wanted
          && (!task.task().isFinished() || (moment.overlaps(created) && finishedToList-- > 0))) {
        listed.add(CompactionViews.full(task));
      }
    }
    ctx.json(listed);
  }

  private static Optional<RunnerCode> state(Context ctx) {
    return Requests.checked(
            ctx,
            "state",
            name -> STATES.containsKey(toLowerCase(name)),
            "waiting, pending, running or complete")
        .map(name -> STATES.get(toLowerCase(name)));
  }

  private static Optional<Integer> number(Context ctx, String name) {
    return Requests.checked(ctx, name, text -> Ints.tryParse(text) != null, "a whole number")
        .map(Integer::valueOf);
  }

  private static Optional<String> parameter(Context ctx, String name) {
    return Optional.of(Requests.parameter(ctx, name)).filter(text -> !text.isEmpty());
  }
}
