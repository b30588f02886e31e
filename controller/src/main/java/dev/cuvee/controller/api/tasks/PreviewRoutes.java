package dev.cuvee.controller.api.tasks;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.controller.advice.preview.DryRun;
import dev.cuvee.controller.advice.preview.DryRun.Budget;
import dev.cuvee.controller.advice.preview.Preview;
import dev.cuvee.controller.api.attached.Attachments;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.controller.upkeep.definitions.Definitions;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.controller.work.compaction.Compactions.Proposal;
import dev.cuvee.format.Json;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.format.table.TableConfig;
import io.javalin.http.Context;
import io.javalin.http.TooManyRequestsResponse;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;

/** {@code /tasks/preview}. One preview runs at a time, so that previews cannot take every core. */
public record PreviewRoutes(
    Catalog catalog,
    TaskQueue queue,
    TaskTypes types,
    DeepStore store,
    Attachments attachments,
    Path tempDir,
    InstantSource clock)
    implements Routes {
  private static final int MAX_QUEUED = 8;
  private static final int MAX_WAIT_SECONDS = 60;

  private static final Semaphore TURN = new Semaphore(1, /* fair= */ true);

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    routes.post("/tasks/preview", this::answer);
  }

  private void answer(Context ctx) throws IOException, InterruptedException {
    String name = Requests.required(ctx, "tableName");
    JsonNode body = Requests.body(ctx).isBlank() ? Json.tree("{}") : Requests.jsonObject(ctx);
    String type = Requests.parameter(ctx, "taskType");
    if (type.isEmpty()) {
      type = body.has("dataSource") ? Compactions.TASK_TYPE : MergeRollupConfig.TASK_TYPE;
    }
    TaskGenerator generator = types.generator(type);
    if (TURN.getQueueLength() >= MAX_QUEUED || !TURN.tryAcquire(MAX_WAIT_SECONDS, SECONDS)) {
      throw new TooManyRequestsResponse("Other previews are running; try again later");
    }
    try {
      ctx.json(preview(generator, name, body));
    } finally {
      TURN.release();
    }
  }

  private Preview preview(TaskGenerator generator, String name, JsonNode body) throws IOException {
    CatalogState state = catalog.state();
    TableSnapshot table = state.table(name);
    if (table.isAttached()
        && (generator.takesAttached()
            || generator.taskType().equals(MergeRollupConfig.TASK_TYPE))) {
      return attachments.preview(table, Requests.texts("An attached table's settings", body));
    }
    table.requireOwn();
    String type = generator.taskType();
    TaskOrder order;
    if (type.equals(Compactions.TASK_TYPE)) {
      Proposal proposal = Compactions.propose(table, body.toString());
      table = proposal.table();
      order = proposal.order();
    } else if (body.has("taskConfigs")) {
      Map<String, String> configs = Requests.texts("taskConfigs", body.path("taskConfigs"));
      order = TaskOrder.adHoc(type, table.name(), "", configs);
    } else {
      table = body.isEmpty() ? table : table.withConfig(candidate(state, table, type, body));
      generator.checkEnabled(table);
      order = TaskOrder.manual(type, Set.of(table.name()), "");
    }
    return new DryRun(generator, order, queue.request(state, order, table), clock, Budget.DEFAULT)
        .run(store, tempDir);
  }

  /** The body is a whole table config, or what would replace the task type's part of it. */
  private TableConfig candidate(
      CatalogState state, TableSnapshot table, String type, JsonNode body) {
    JsonNode whole = body.has("OFFLINE") ? body.path("OFFLINE") : body;
    if (!whole.has("tableName")) {
      var unused = Requests.texts("A config without a tableName", body);
      ObjectNode stored = Json.tree(table.config().json()).deepCopy();
      stored.withObjectProperty("task").withObjectProperty("taskTypeConfigsMap").set(type, body);
      whole = stored;
    }
    Requests.checkSameName("table", table.name(), TableConfig.nameIn(whole.toString()));
    Definitions definitions = new Definitions(types);
    TableConfig config = definitions.parseTable(state, whole.toString());
    definitions.checkTable(state, config);
    return config;
  }
}
