package dev.cuvee.controller.api.compaction;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import dev.cuvee.controller.api.rest.Requests;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.work.autocompaction.AutoConfig;
import dev.cuvee.controller.work.autocompaction.AutoConfigs;
import dev.cuvee.controller.work.autocompaction.AutoConfigs.Audit;
import dev.cuvee.controller.work.autocompaction.Backlog;
import dev.cuvee.controller.work.autocompaction.CompactionCapacity;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.format.time.Interval;
import dev.cuvee.proto.AutoCompactionRecord;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Druid's config and status calls of automatic compaction, under both of their paths. */
public record AutoCompactionRoutes(Catalog catalog, InstantSource clock) implements Routes {
  private static final String COORDINATOR = "/druid/coordinator/v1";
  private static final String OVERLORD = "/druid/indexer/v1/compaction";

  @Override
  public void addTo(JavalinDefaultRoutingApi routes) {
    String config = COORDINATOR + "/config/compaction";
    routes.get(config, this::showAll);
    routes.post(config, ctx -> save(ctx, AutoConfig.parse(Requests.body(ctx))));
    routes.post(config + "/taskslots", this::setSlots);
    routes.get(config + "/{table}", this::show);
    routes.delete(config + "/{table}", this::delete);
    routes.get(config + "/{table}/history", ctx -> ctx.json(history(ctx)));
    routes.get(COORDINATOR + "/compaction/progress", this::progress);
    routes.get(COORDINATOR + "/compaction/status", this::statuses);

    String tables = OVERLORD + "/config/datasources";
    routes.get(tables, ctx -> ctx.json(AutoCompactionViews.configs(catalog.state())));
    routes.get(tables + "/{table}", this::show);
    routes.post(tables + "/{table}", replyingSuccess(this::saveNamed));
    routes.delete(tables + "/{table}", replyingSuccess(this::delete));
    routes.get(tables + "/{table}/history", ctx -> ctx.json(Map.of("entries", history(ctx))));
    routes.get(
        OVERLORD + "/config/cluster",
        ctx -> ctx.json(AutoCompactionViews.limits(CompactionCapacity.in(catalog.state()))));
    routes.post(OVERLORD + "/config/cluster", replyingSuccess(this::setLimits));
  }

  private static Handler replyingSuccess(Handler change) {
    return ctx -> {
      change.handle(ctx);
      ctx.json(Map.of("success", true));
    };
  }

  private void showAll(Context ctx) {
    CatalogState state = catalog.state();
    JsonNode view =
        AutoCompactionViews.configs(state)
            .setAll(AutoCompactionViews.limits(CompactionCapacity.in(state)));
    ctx.json(view);
  }

  private void show(Context ctx) {
    String json = AutoConfigs.of(catalog.state(), ctx.pathParam("table")).json();
    ctx.json(AutoCompactionViews.config(json));
  }

  private void saveNamed(Context ctx) {
    AutoConfig config = AutoConfig.parse(Requests.body(ctx));
    Requests.checkSameName("dataSource", TableNames.raw(ctx.pathParam("table")), config.table());
    save(ctx, config);
  }

  private void save(Context ctx, AutoConfig config) {
    Audit audit =
        new Audit(
            requireNonNullElse(ctx.header("X-Druid-Author"), ""),
            requireNonNullElse(ctx.header("X-Druid-Comment"), ""),
            Requests.callerIp(ctx));
    catalog.update(tx -> AutoConfigs.save(tx, config, audit));
  }

  private void delete(Context ctx) {
    catalog.update(tx -> AutoConfigs.delete(tx, ctx.pathParam("table")));
  }

  private List<JsonNode> history(Context ctx) {
    Interval wanted = Requests.interval(ctx, "interval");
    return AutoConfigs.stored(catalog.state(), ctx.pathParam("table")).getHistoryList().stream()
        .filter(saved -> wanted.overlaps(new Interval(saved.getSavedMs(), saved.getSavedMs() + 1)))
        .limit(Requests.count(ctx, "count").orElse(Long.MAX_VALUE))
        .map(AutoCompactionViews::revision)
        .toList();
  }

  private void setSlots(Context ctx) {
    Requests.allowOnly(ctx, "ratio", "max");
    String ratio = Requests.parameter(ctx, "ratio");
    String max = Requests.parameter(ctx, "max");
    changeLimits(old -> changed(old, ratio, max, old.priorityTable()));
  }

  private void changeLimits(UnaryOperator<CompactionCapacity> change) {
    catalog.update(tx -> AutoConfigs.changeLimits(tx, change));
  }

  private void setLimits(Context ctx) {
    JsonNode body = Requests.jsonObject(ctx);
    JsonNode policy = body.path("compactionPolicy");
    if (body.hasNonNull("compactionPolicy") && !policy.isObject()) {
      throw new InvalidInputException("compactionPolicy must be a JSON object");
    }
    if (!policy
        .path("type")
        .asText(AutoCompactionViews.POLICY)
        .equals(AutoCompactionViews.POLICY)) {
      throw new InvalidInputException(
          "compactionPolicy.type is %s; use %s"
              .formatted(policy.path("type"), AutoCompactionViews.POLICY));
    }
    changeLimits(
        old ->
            changed(
                old,
                text(body.path("compactionTaskSlotRatio")),
                text(body.path("maxCompactionTaskSlots")),
                policy.isObject()
                    ? TableNames.raw(policy.path("priorityDatasource").asText(""))
                    : old.priorityTable()));
  }

  private static String text(JsonNode value) {
    return value.isContainerNode() ? value.toString() : value.asText("");
  }

  /** An empty value keeps the old one. */
  private static CompactionCapacity changed(
      CompactionCapacity old, String ratio, String max, String priorityTable) {
    return new CompactionCapacity(
        ratio.isEmpty() ? old.slotRatio() : number(ratio, Doubles.tryParse(ratio), "a ratio"),
        max.isEmpty() ? old.maxSlots() : number(max, Ints.tryParse(max), "a number of slots"),
        priorityTable);
  }

  private static <T extends Number> T number(String text, @Nullable T parsed, String what) {
    if (parsed == null) {
      throw new InvalidInputException("'%s' is not %s".formatted(text, what));
    }
    return parsed;
  }

  private void progress(Context ctx) {
    String table = Requests.required(ctx, "dataSource");
    CatalogState state = catalog.state();
    Backlog backlog = Backlog.of(state, AutoConfigs.of(state, table), clock.instant());
    ctx.json(Map.of("remainingSegmentSize", AutoCompactionViews.bytes(backlog.awaiting())));
  }

  private void statuses(Context ctx) {
    CatalogState state = catalog.state();
    String table = Requests.parameter(ctx, "dataSource");
    if (!table.isEmpty() && !state.autoCompactions().containsKey(TableNames.raw(table))) {
      throw new NotFoundException("Table '%s' has no compaction config.".formatted(table));
    }
    Collection<AutoCompactionRecord> shown =
        table.isEmpty()
            ? state.autoCompactions().values()
            : List.of(AutoConfigs.stored(state, table));
    List<JsonNode> statuses =
        shown.stream()
            .map(stored -> AutoCompactionViews.status(state, stored, clock.instant()))
            .toList();
    ctx.json(Map.of("latestStatus", statuses));
  }
}
